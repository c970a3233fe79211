# @package _global_
# The best BiLSTM classifier. Teachers' labels are smooth enough to need little regularising.
defaults:
  - override /model: bilstm_classifier

model:
  dropout: 0.05
  word_dropout: 0.15
teacher:
  models: ???
  tweets: ???
  limit: 65536
optimizer:
  batch_size: 128
  epochs: 4
loss:
  adversarial: 0.0
