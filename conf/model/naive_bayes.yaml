# @package _global_
defaults:
  - /features: onehot
  - _self_

model:
  name: naive_bayes
  vectors: auto
  alpha: 1.0
