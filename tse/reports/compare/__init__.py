"""The page that ranks runs."""
