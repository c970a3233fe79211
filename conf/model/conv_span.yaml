# @package _global_
# Meant to learn from teacher.models on teacher.tweets, so it is hardly regularised.
defaults:
  - /recipe: default
  - _self_

model:
  name: conv_span
  vectors: null  # its lexicon too; best is a roberta_span run, whose encoder gives them
  size: 64
  dilations: [1, 2, 4]  # how far each convolution looks to either side
  head_size: 128
  dropout: 0.02
  word_dropout: 0.1
  temperature: 1.0

optimizer:
  batch_size: 128
  lr: 4e-3
  weight_decay: 0.05
  epochs: 6

loss:
  label_weight: 2.0
