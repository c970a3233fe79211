name: tfidf
weighting: tfidf
max_words: 5000  # the commonest are kept
max_df: 0.5  # the largest share of tweets that a word may occur in
min_df: 1
stem: false
