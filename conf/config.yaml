# tse/training/config.py explains every key. Its defaults are `base` and each group's `default`.
defaults:
  - base
  - _self_
  - data: default
  - trainer: default
  - callbacks: default
  - logger: wandb
  - model: bilstm_crf
  - experiment: null
  - sweep: null
  - override hydra/job_logging: none

resume: null  # a run's folder, to continue it

hydra:
  output_subdir: null
  run:
    dir: outputs/${now:%Y-%m-%d_%H-%M-%S-%f}_${model.name}
  sweep:
    dir: outputs/${now:%Y-%m-%d_%H-%M-%S-%f}_sweep
    subdir: ${hydra.job.num}
  callbacks:
    new_folders: {_target_: tse.training.new_folders.NewFolders}
  job:
    name: train
    chdir: false
  hydra_logging:  # Hydra's progress, but not every library's
    root: {level: WARNING}
    loggers:
      hydra: {level: INFO}
      hydra_plugins: {level: INFO}
