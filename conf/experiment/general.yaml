# @package _global_
# The bundled model's teacher: labels by four conventions, and spans. It is sized for an hour on
# two cores that have bf16. With a GPU, raise the weights.
defaults:
  - override /data: general
  - override /model: roberta_span

data:
  default_head: semeval
  sources:
    - {name: kaggle, weight: 0.25}
    - {name: semeval, path: "${data.root}/general/semeval.csv", weight: 0.6, balance: true}
    - {name: written, path: "${datasets:written/*.csv}", weight: 0.25}
    - {name: dynasent, path: "${data.root}/general/dynasent.csv", weight: 0.6}
model:
  backbone: FacebookAI/roberta-large
  spell_out: true
  frozen_share: 0.5
  layer_decay: 0.96
optimizer:
  lr: 4e-5
  warmup: 0.08
  epochs: 1
loss:
  label_weight: 5  # or the spans' larger loss sets the encoder's course
callbacks:
  keep: last
