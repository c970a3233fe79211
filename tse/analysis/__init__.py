"""Numbers on labelled posts: shares, trends, topics and spikes. Nothing here writes HTML."""
