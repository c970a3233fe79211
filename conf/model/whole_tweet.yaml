# @package _global_
# The span is the whole tweet. The label comes from a logistic regression.
defaults:
  - logistic_regression
  - _self_

model:
  name: whole_tweet
  spans: {}
