"""Tables, labelled tweets, splits and word vectors."""
