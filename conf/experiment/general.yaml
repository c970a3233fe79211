# @package _global_
# A teacher for the bundled model: labels by seven conventions, and spans.
defaults:
  - override /data: general
  - override /model: roberta_span

data:
  sources:
    - {name: kaggle, weight: 1.5}
    - {name: semeval, path: "${data.root}/general/semeval.csv", balance: true}
    - {name: written, path: "${datasets:written/*.csv}", weight: 1.25}
    - {name: dynasent, path: "${data.root}/general/dynasent.csv"}
    - {name: goemotions, path: "${data.root}/general/goemotions.csv", weight: 0.3}
    - {name: cebab, path: "${data.root}/general/cebab.csv", weight: 0.25}
    - {name: snippets, path: "${data.root}/general/snippets.csv", weight: 0.4}
model:
  backbone: FacebookAI/roberta-large
  spell_out: true
  frozen_share: 0.125
  layer_decay: 0.96
  head_rate_scale: 25
optimizer:
  batch_size: 64
  lr: 3e-5
  warmup: 0.1
  epochs: 2
callbacks:
  keep: last
