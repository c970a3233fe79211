"""Labelled posts, from files to batches."""
