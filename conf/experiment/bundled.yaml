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
    - {name: written, head: general, path: "${datasets:written/*.csv}", weight: 2}
    - {name: dynasent, head: general, path: "${data.root}/general/dynasent.csv"}
    - {name: snippets, head: general, path: "${data.root}/general/snippets.csv", weight: 0.5}
    - {name: cebab, head: general, path: "${data.root}/general/cebab.csv", weight: 0.25}
model:
  vectors: ???  # an experiment=general run
  dropout: 0.08
  word_dropout: 0.3
teacher:
  models: ???  # that run's export, and a fast model of the competition's labels
  tweets:
    - ${data.root}/general/unlabelled.txt
    - ${data.root}/unlabelled.txt
    - ${data.root}/kaggle/train.csv
  augment: 100_000
  limit: [24576, null]
  share: 0
optimizer:
  batch_size: 256
  lr: 5e-3
  epochs: 4
loss:
  span_smoothing: 0.3
callbacks:
  keep: last
