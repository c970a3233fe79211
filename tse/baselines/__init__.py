"""Classical features and classifiers, on scikit-learn and gensim. No torch."""
