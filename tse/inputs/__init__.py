"""Turning tweets into the arrays that networks read. No torch."""
