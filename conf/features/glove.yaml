# The vectors are model.vectors. If there are none, word2vec stands in.
defaults:
  - word2vec
  - _self_

name: glove
