"""Finished runs: reading them back, pooling their folds and ranking them."""
