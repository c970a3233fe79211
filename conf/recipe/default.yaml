# @package _global_
# How networks train. Each model's file sets its own values over these.
optimizer:  # AdamW, with a rate that rises and then falls linearly
  batch_size: 64  # per device
  lr: 4e-3
  prior_lr: null  # for the biases towards span lengths and whole tweets. null: as the other heads
  weight_decay: 0.01
  warmup: 0.05  # the share of steps over which the rate rises
  epochs: 4
  min_steps: 300  # small data gets more epochs, up to 30, to reach this

loss:
  label_weight: 1.0  # of the sentiment loss, beside the span loss
  span_smoothing: 0.0  # the share of a span's target that goes to its near misses
  adversarial: 0.0  # how far an adversary may move a tweet's embeddings; doubles the cost

init: null  # a saved model to start from, whose architecture replaces model.*

teacher:
  models: []  # runs whose mean probabilities are learned from; repeat one to weigh it more
  tweets: null  # a file of unlabelled posts, or a list of files
  limit: null  # how many of them to use
  augment: 0  # how many more posts to make by splicing and altering all those
  share: 0.5  # of a labelled row's target that comes from the teachers
