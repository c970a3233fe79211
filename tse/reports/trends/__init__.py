"""The page on how people feel, over time and by group, and why."""
