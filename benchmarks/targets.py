"""Sentiment towards a target: `python -m benchmarks.targets REVIEWS.jsonl [-m MODEL]`.

Each line has a `text` and `opinions`, each with a `label` and perhaps a `target` range, as DMASTE's
reviews have. Scored are the positive or negative targets that occur once in a review that has both
kinds. A neutral answer is wrong.
"""

import argparse
import json
import time
from collections import defaultdict
from pathlib import Path

import pandas as pd

import tse
from tse.runs.scoring import metric_intervals


def mixed_targets(path: Path) -> pd.DataFrame:
    """A row of `text`, `name` and `sentiment` for each target that is scored."""
    rows = []
    for review in map(json.loads, path.read_text("utf-8").splitlines()):
        text, labels = review["text"], defaultdict(set)
        for opinion in review["opinions"]:
            if opinion["target"]:
                labels[text[slice(*opinion["target"])]].add(opinion["label"])
        targets = [
            (text, name, min(own))
            for name, own in labels.items()
            if own in ({"positive"}, {"negative"}) and text.lower().count(name.lower()) == 1
        ]
        if len({label for *_, label in targets}) == 2:
            rows += targets
    return pd.DataFrame(rows, columns=["text", "name", "sentiment"])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.targets", description=__doc__)
    parser.add_argument("reviews", type=Path)
    parser.add_argument("-m", "--model", action="append", default=[])
    options = parser.parse_args()
    model, targets = tse.load(*options.model, cores=1), mixed_targets(options.reviews)
    print(f"{len(targets):,} targets")
    for title, about in (("The whole review", None), ("about=target", targets.name)):
        started = time.process_time()
        labels = [each.label for each in model.predict(targets.text, about=about)]
        each = 1e6 * (time.process_time() - started) / len(targets)
        recall, low, high = metric_intervals(targets.assign(label=labels))["macro_recall"]
        print(
            f"{title:<17} macro recall {recall:.3f} ({low:.3f} to {high:.3f}), {each:.0f} µs each"
        )


if __name__ == "__main__":
    main()
