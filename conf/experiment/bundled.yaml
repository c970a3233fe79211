# @package _global_
# The bundled model, before its export. Its card has the whole recipe.
defaults:
  - override /data: general
  - override /model: conv_span

data:
  language: en
  sources:
    - {name: kaggle, weight: 2}
    - {name: semeval, path: "${data.root}/general/semeval.csv", weight: 1.25, balance: true}
    - {name: written, path: "${datasets:written/*.csv}", weight: 4}
    - {name: dynasent, path: "${data.root}/general/dynasent.csv"}
model:
  vectors: ???  # an experiment=general run
teacher:
  models: ???
  tweets:
    - ${data.root}/unlabelled.txt
    - ${data.root}/general/unlabelled.txt
    - ${data.root}/general/semeval-topics.csv
    - ${data.root}/general/goemotions.csv
    - ${data.root}/general/cebab.csv
    - ${data.root}/general/snippets.csv
    - ${data.root}/general/opinions-train.jsonl
  augment: 250_000
  share: 0.6
optimizer:
  batch_size: 256
  lr: 5e-3
  epochs: 5
callbacks:
  keep: last
