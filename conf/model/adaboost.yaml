# @package _global_
defaults:
  - /features: tfidf
  - _self_

model:
  name: adaboost
  vectors: auto
  n_estimators: 140
  learning_rate: 0.2
  max_depth: 40  # the discrete algorithm does poorly with stumps
  max_features: 0.1
  min_samples_leaf: 8
