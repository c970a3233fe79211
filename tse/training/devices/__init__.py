"""CPUs, GPUs and the processes that drive them."""
