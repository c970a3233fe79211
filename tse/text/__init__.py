"""Words, spans and the metric. No torch and no pandas: every other part builds on this."""
