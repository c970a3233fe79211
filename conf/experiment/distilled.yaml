# @package _global_
# The best single model: a trained roberta_span goes on to learn from an ensemble.
defaults:
  - override /model: roberta_span

init: ???  # a roberta_span run
teacher:
  models: ???
  tweets: ???
  limit: 65536
optimizer:
  lr: 6e-5
  warmup: 0.1
  epochs: 1
