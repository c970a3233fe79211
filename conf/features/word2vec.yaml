name: word2vec
word2vec:  # skip-gram, trained on the training rows
  size: 100
  epochs: 10
