"""Comparisons and reports, made from what runs have saved."""
