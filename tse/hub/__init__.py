"""The Hugging Face Hub: fetching and sharing models, and running its classifiers."""
