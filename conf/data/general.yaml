# The public sources of the bundled model, in one folder. Its card says what each file is.
defaults:
  - default
  - _self_

root: ???
dir: ${.root}/kaggle
folds: ${.root}/kaggle/folds.csv
exclude:
  - ${data.root}/kaggle/blind.csv
  - ${data.root}/tweeteval-val.csv
  - ${data.root}/airline.csv
  - ${data.root}/other-languages.csv
  - ${data.root}/general/opinions-dev.jsonl
  - ${datasets:behaviour.csv}
  - ${datasets:validation.csv}
