# @package _global_
model:
  name: bilstm_crf
  vectors: auto  # a GloVe name, a file or null. auto: glove.6B.50d if it can be had
  ngram_size: 64
  hidden_size: 96
  layers: 2
  dropout: 0.25
  word_dropout: 0.25
  temperature: 0.8

optimizer:
  lr: 4e-3
  epochs: 4
