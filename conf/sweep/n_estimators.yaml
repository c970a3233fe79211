# @package _global_
# The number of AdaBoost's trees.
defaults:
  - override /model: adaboost
  - override /features: tfidf

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      model.n_estimators: 10,30,70,140
