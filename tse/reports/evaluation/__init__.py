"""The page on a model's scores and errors. A run's page adds to it."""
