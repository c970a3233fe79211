# @package _global_
# Maximum document frequency.
defaults:
  - override /model: logistic_regression
  - override /features: tfidf

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      features.max_df: 0.02,0.05,0.1,0.25,0.5,1.0
