keep: best  # or last, the weights that training ends with, which no luck on validation chose
monitor: null  # picks the best checkpoint. null: val/jaccard, or val/accuracy without spans
patience: 8  # validations without a new best before stopping; the rate's last fall often helps
checkpoint_seconds: 120  # the most training that a kill can lose
