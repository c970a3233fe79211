dir: null  # Kaggle's files. null: $TSE_DATA_DIR, ./data, kagglehub, then the bundled sample

train: null  # your own labelled file, in place of Kaggle's
test: null  # scored once, after training
text_column: null  # null: text, tweet, full_text or content
label_column: null  # null: sentiment or label
span_column: null  # null: selected_text or span, if there is one
id_column: null  # null: textID, id or tweet_id, else the line number
encoding: null  # null: UTF-8, UTF-16 or Windows-1252

# Labelled files that each get a label head, as {name, path, weight, balance}. The first is the
# one that is validated on, and without a path it is the file above.
sources: []
default_head: null  # a source's name, or weights for several. null: the first
exclude: []  # files whose posts must reach neither training nor a teacher
root: null  # a folder that other settings may refer to, as ${data.root}
language: null  # en: the model gives no label to posts in other languages

folds: null  # a textID,fold file. null: stratified folds
fold: 0  # the one to validate on
n_folds: 5
seed: 0  # of the folds, so that runs with different training seeds share them
resplit: false  # pool the training and test files, and hold out 1/n_folds as the test set

# Whether spans are displaced as the competition's are. null: never for data.train, and
# judged from the spans for data.dir
shifted: null
