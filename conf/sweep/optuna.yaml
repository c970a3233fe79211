# @package _global_
# Searches a BiLSTM's recipe for the best val/jaccard, or val/accuracy where there are no spans.
defaults:
  - override /hydra/sweeper: optuna

hydra:
  mode: MULTIRUN
  sweeper:
    direction: maximize
    n_trials: 30
    n_jobs: 2
    max_failure_rate: 1.0  # a failed trial never ends the search
    sampler:
      seed: 0
    params:
      optimizer.lr: tag(log, interval(0.002, 0.015))
      model.hidden_size: choice(48, 64, 96)
      model.dropout: interval(0.0, 0.4)
      loss.adversarial: interval(0.0, 2.0)
