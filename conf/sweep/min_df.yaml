# @package _global_
# Minimum document frequency, with and without stemming.
defaults:
  - override /model: logistic_regression
  - override /features: onehot

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      features.stem: false,true
      features.min_df: 1,2,5,10,20,50
