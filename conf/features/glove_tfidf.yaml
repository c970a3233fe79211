defaults:
  - glove
  - tfidf
  - _self_

name: glove_tfidf
