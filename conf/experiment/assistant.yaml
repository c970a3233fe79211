# @package _global_
# A small student of the slow teacher. A few of these together are better than any one, and can
# label far more posts for the bundled model than the teacher could.
defaults:
  - bundled
  - _self_

model:
  dropout: 0.1
  word_dropout: 0.3
  temperature: 1.0
teacher:
  models: ???  # an experiment=general export, and a fast model of the competition's labels
  augment: 0
  limit: [196_600, null]
  share: 0
optimizer:
  epochs: 5
loss:
  label_weight: 3.5
