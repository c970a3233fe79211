"""VADER's scores on a labelled file, as `tse evaluate` would give them.

python -m benchmarks.vader FILE [--label-column NAME]
"""

import argparse
from pathlib import Path

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from tse.runs.scoring import metrics
from tse.tables.examples import Columns, read_examples

_THRESHOLD = 0.05  # its authors' own


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.vader", description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--label-column")
    options = parser.parse_args()
    examples = read_examples(options.file, Columns(label=options.label_column))
    score = SentimentIntensityAnalyzer().polarity_scores
    labels = [_label(score(text)["compound"]) for text in examples.text]
    for name, value in metrics(examples.assign(label=labels)).items():
        print(f"{name:<13}{value:.4f}")


def _label(compound: float) -> str:
    if abs(compound) < _THRESHOLD:
        return "neutral"
    return "positive" if compound > 0 else "negative"


if __name__ == "__main__":
    main()
