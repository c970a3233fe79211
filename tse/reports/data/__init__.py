"""The page on what a file of posts holds, and what is wrong with it."""
