"""Self-contained HTML pages, a folder each, and the parts that they share."""
