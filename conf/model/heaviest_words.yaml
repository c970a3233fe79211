# @package _global_
# The span is the run of words that a logistic regression weighs most; for neutral, the whole tweet.
defaults:
  - logistic_regression
  - _self_

model:
  name: heaviest_words
  spans:
    word_cost: 1.0  # the weight that a word must add to be worth including
