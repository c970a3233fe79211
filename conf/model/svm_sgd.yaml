# @package _global_
defaults:
  - /features: tfidf
  - _self_

model:
  name: svm_sgd
  vectors: auto
  alpha: 1e-4
  penalty: elasticnet
  l1_ratio: 0.5
