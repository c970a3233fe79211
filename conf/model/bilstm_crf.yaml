# @package _global_
defaults:
  - /recipe: default
  - _self_

model:
  name: bilstm_crf
  vectors: auto  # a GloVe name, a file or null. auto: glove.6B.50d if it can be had
  ngram_size: 48
  hidden_size: 64
  layers: 2
  dropout: 0.1
  word_dropout: 0.1
  temperature: 0.8  # below 1 sharpens the span probabilities before decoding

optimizer:
  lr: 6e-3

loss:
  label_weight: 0.5
  adversarial: 1.0
