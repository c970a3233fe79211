# @package _global_
# The bundled model's teacher: labels by four conventions, and spans. It is sized for an hour on
# two cores. With a GPU, take a larger backbone and raise the weights.
defaults:
  - override /data: general
  - override /model: roberta_span

data:
  default_head: {semeval: 0.5, written: 0.5}
  sources:
    - {name: kaggle, weight: 0.2}
    - {name: semeval, path: "${data.root}/general/semeval.csv", weight: 0.5, balance: true}
    - {name: written, path: "${datasets:written/*.csv}", weight: 0.3}
    - {name: dynasent, path: "${data.root}/general/dynasent.csv", weight: 0.5}
model:
  backbone: FacebookAI/roberta-base
  spell_out: true
  frozen_share: 0.34
  layer_decay: 0.96
optimizer:
  lr: 6e-5
  warmup: 0.08
  epochs: 1
callbacks:
  keep: last
