# @package _global_
# Vocabulary size.
defaults:
  - override /model: logistic_regression
  - override /features: tfidf

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      features.max_words: 500,1000,2000,5000,10000
