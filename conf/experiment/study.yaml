# @package _global_
# The published study's split: train.csv and test.csv pooled, 20% of that held out for test,
# then 20% of the rest for validation.
data:
  resplit: true
  n_folds: 5
