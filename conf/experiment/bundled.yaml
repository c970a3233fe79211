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
    - {name: posts, head: general, path: "${datasets:written/*.csv}", weight: 1.3, long_posts: 4000}
    # The next two keep the teacher's heads of those names, which give `tse adapt` more to go on.
    - {name: written, path: "${datasets:written/*.csv}", weight: 0.2}
    - {name: dynasent, path: "${data.root}/general/dynasent.csv"}
    - {name: snippets, head: general, path: "${data.root}/general/snippets.csv", weight: 0.3}
    - {name: cebab, head: general, path: "${data.root}/general/cebab.csv", weight: 0.15}
model:
  vectors: ???  # an experiment=general run
  dropout: 0.02
  word_dropout: 0.1
  temperature: 0.7
teacher:
  models: ???  # some experiment=assistant exports, and a fast model of the competition's labels
  tweets:
    - ${data.root}/general/semeval.csv
    - ${data.root}/general/unlabelled.txt
    - ${data.root}/unlabelled.txt
    - ${data.root}/kaggle/train.csv
  augment: 600_000
  share: 0.7
optimizer:
  batch_size: 256
  lr: 5e-3
  epochs: 9
loss:
  label_weight: 2.5
  span_smoothing: 0.3
callbacks:
  keep: last
