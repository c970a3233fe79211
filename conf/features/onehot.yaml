name: onehot
weighting: counts
min_df: 2  # the fewest tweets that a word must occur in
stem: false
