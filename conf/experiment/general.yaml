# @package _global_
# The bundled model's teacher: labels by four conventions, and spans. It is sized for an hour on
# one core. With a GPU, take a larger backbone and raise the weights.
defaults:
  - override /data: general
  - override /model: roberta_span

data:
  default_head: {semeval: 0.5, written: 0.5}
  sources:
    - {name: kaggle, weight: 0.6}
    - {name: semeval, path: "${data.root}/general/semeval.csv", weight: 0.35, balance: true}
    - {name: written, path: "${datasets:written/*.csv}"}
    - {name: dynasent, path: "${data.root}/general/dynasent.csv", weight: 0.3}
model:
  backbone: distilbert/distilroberta-base
  spell_out: true
  frozen_share: 0.17
  layer_decay: 0.96
optimizer:
  lr: 8e-5
  warmup: 0.1
  epochs: 1
callbacks:
  keep: last
