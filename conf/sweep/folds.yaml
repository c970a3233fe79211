# @package _global_
# Cross-validation. `tse cv` pools the result.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      data.fold: range(${data.n_folds})
