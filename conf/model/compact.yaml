# @package _global_
# Meant to learn from teacher.models on teacher.tweets, so it is hardly regularised.
defaults:
  - /recipe: default
  - _self_

model:
  name: compact
  vectors: auto  # as for the BiLSTMs; best is a roberta_span run, whose encoder gives them
  embedding_size: 64
  hidden_size: 48
  layers: 2
  dropout: 0.05
  word_dropout: 0.15
  temperature: 1.0

optimizer:
  batch_size: 128
  lr: 6e-3
  epochs: 6

loss:
  label_weight: 2.0
