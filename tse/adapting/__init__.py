"""Adapting a model to labelled posts in seconds, with NumPy alone."""
