# @package _global_
# The bundled model, before its export. Its card has the whole recipe.
defaults:
  - override /data: general
  - override /model: conv_span

data:
  language: en
  default_head: general
  sources:
    - {name: kaggle, weight: 2}
    - {name: semeval, head: general, path: "${data.root}/general/semeval.csv", balance: true}
    - {name: written, head: general, path: "${datasets:written/*.csv}", weight: 1.5}
    - {name: dynasent, head: general, path: "${data.root}/general/dynasent.csv"}
    - {name: snippets, head: general, path: "${data.root}/general/snippets.csv", weight: 0.3}
    - {name: cebab, head: general, path: "${data.root}/general/cebab.csv", weight: 0.15}
model:
  vectors: ???  # an experiment=general run
  dropout: 0.06
  word_dropout: 0.3
  temperature: 0.7
teacher:
  models: ???  # that run's export, and a fast model of the competition's labels
  tweets:
    - ${data.root}/general/unlabelled.txt
    - ${data.root}/unlabelled.txt
    - ${data.root}/kaggle/train.csv
  augment: 130_000
  limit: [92_000, null]
  share: 0
optimizer:
  batch_size: 256
  lr: 5e-3
  epochs: 8
loss:
  label_weight: 2.2
  span_smoothing: 0.3
callbacks:
  keep: last
