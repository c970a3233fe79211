# @package _global_
# The best single model: a trained roberta_span goes on to learn from an ensemble.
defaults:
  - override /model: roberta_span

init: ???  # a roberta_span run
teacher:
  models: ???
  tweets: ???
  limit: 40960
optimizer:
  lr: 5e-5
  epochs: 1
