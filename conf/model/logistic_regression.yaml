# @package _global_
defaults:
  - /features: tfidf
  - _self_

model:
  name: logistic_regression
  vectors: auto
  C: 1.0
  l1_ratio: 1.0
  tol: 1e-3
