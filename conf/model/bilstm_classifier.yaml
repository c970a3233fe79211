# @package _global_
defaults:
  - /recipe: default
  - _self_

model:
  name: bilstm_classifier
  vectors: auto  # a GloVe name, a file or null. auto: glove.6B.50d if it can be had
  ngram_size: 48
  hidden_size: 96
  layers: 2
  dropout: 0.15
  word_dropout: 0.3

optimizer:
  lr: 8e-3
  epochs: 5

loss:
  label_weight: 2.5
  span_smoothing: 0.3
  adversarial: 0.6
