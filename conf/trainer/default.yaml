gpus: 1  # at most; 0 for the CPU
cuda_graphs: false  # replay recorded steps on a single GPU, which is several times faster

# These and any other trainer.* keys go to Lightning's Trainer.
accelerator: auto  # gpu makes a missing GPU an error
devices: null  # processes per node. null: one per GPU
num_nodes: 1
strategy: auto
precision: auto  # bf16-mixed on a GPU that has it, else 16-mixed
max_epochs: null  # null: from optimizer.epochs and optimizer.min_steps
log_every_n_steps: 10
num_sanity_val_steps: 0
enable_progress_bar: true
enable_model_summary: false
