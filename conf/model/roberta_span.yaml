# @package _global_
defaults:
  - /recipe: default
  - _self_

model:
  name: roberta_span
  backbone: deepset/roberta-base-squad2  # any hub encoder or folder with a fast tokenizer
  spell_out: false  # split hashtags, describe emoji, and read no names for groups of people
  head_size: 128
  dropout: 0.1
  frozen_share: 0.25  # of the encoder's layers, from the bottom
  layer_decay: 0.92  # each layer learns this much slower than the one above
  head_rate_scale: 10  # the new heads learn this much faster
  temperature: 0.8

optimizer:
  batch_size: 32
  lr: 1e-4
  prior_lr: 0.02  # at the heads' rate, they would get only a fifth of the way
  warmup: 0.2
  epochs: 2
  min_steps: 100

loss:
  span_smoothing: 0.3
