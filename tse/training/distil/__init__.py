"""Learning from other models' answers."""
