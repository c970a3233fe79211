defaults:
  - _self_
  - data: default
  - trainer: default
  - callbacks: default
  - logger: wandb
  - model: bilstm_crf
  - experiment: null
  - sweep: null
  - override hydra/job_logging: none

seed: 0
resume: null  # a run's folder, to continue it

run:  # how W&B lists the job; null derives them from the model and the sweep
  name: null
  group: null

# Each model's file sets its own recipe over these.
optimizer:  # AdamW, with a rate that rises and then falls linearly
  lr: ???
  weight_decay: 0.01
  warmup: 0.05  # the share of steps over which the rate rises
  epochs: ???
  min_steps: 300  # small data gets more epochs, up to 30, to reach this

loss:
  label_weight: 1.0  # of the sentiment loss, beside the span loss

hydra:
  output_subdir: null
  run:
    dir: outputs/${now:%Y-%m-%d_%H-%M-%S}_${model.name}
  sweep:
    dir: outputs/${now:%Y-%m-%d_%H-%M-%S}_sweep
    subdir: ${hydra.job.num}
  job:
    name: train
    chdir: false
