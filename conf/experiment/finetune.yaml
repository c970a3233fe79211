# @package _global_
# Fine-tuning the bundled model. `init=bundled` chooses this by itself.
defaults:
  - override /model: conv_span

init: bundled
optimizer:
  batch_size: 32
  lr: 3e-3
  weight_decay: 0.0
  warmup: 0.1
  epochs: 3
  min_steps: 100
