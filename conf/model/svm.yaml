# @package _global_
defaults:
  - /features: tfidf
  - _self_

model:
  name: svm
  vectors: auto
  kernel: rbf
  C: 1.0
  cache_size: 1000  # MB
