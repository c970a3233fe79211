# Any other key goes to Lightning's TensorBoardLogger.
name: tensorboard
