# @package _global_
# The bundled model, before its export. Its card has the whole recipe.
defaults:
  - override /model: compact

model:
  vectors: ???  # a roberta_span run
teacher:
  models: ???
  tweets: ???
  limit: 81920
