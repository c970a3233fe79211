# These and any other keys go to Lightning's MLFlowLogger.
name: mlflow
experiment_name: ${oc.env:MLFLOW_EXPERIMENT_NAME,tse}
tracking_uri: null  # null: $MLFLOW_TRACKING_URI, or else mlflow.db in the working folder
