"""What `tse adapt` gains: `python -m benchmarks.adapting FILE [--label-column NAME] [-m MODEL]`.

It adapts on random draws of the file's rows, and scores the rows outside each draw, less any copies
of its posts. The peer is scikit-learn's TF-IDF and logistic regression, with the same work: reading
the file, five-fold cross-validation and a final fit. Times are of whole commands.
"""

import argparse
import pickle
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

import tse
from tse.tables.examples import Columns, read_examples
from tse.text.duplicates import dedup_keys
from tse.text.posts import Posts

SIZES, DRAWS = (100, 500, 2000), 5
PEER = """
import pickle, sys
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

rows = pd.read_csv(sys.argv[1], na_filter=False, dtype=str)
model = make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LogisticRegression(C=30))
cross_val_score(model, rows.text, rows.sentiment)
pickle.dump(model.fit(rows.text, rows.sentiment), open(sys.argv[2], "wb"))
"""


def seconds(*command: object) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, *map(str, command)], check=True, capture_output=True)
    return time.perf_counter() - started


def accuracy(models: list[str], rows: pd.DataFrame) -> float:
    labels = [each.label for each in tse.load(*models).predict(rows.text)]
    return float((rows.sentiment == labels).mean())


def one_draw(rows: pd.DataFrame, size: int, seed: int, models: list[str]) -> dict[str, float]:
    drawn = rows.sample(size, random_state=seed)
    others = rows[~rows.key.isin(drawn.key)]
    with tempfile.TemporaryDirectory() as folder:
        source, ours, peers = (Path(folder, name) for name in ("rows.csv", "model", "peer.pickle"))
        drawn[["text", "sentiment"]].to_csv(source, index=False)
        base = [f"--model={each}" for each in models]
        our_seconds = seconds("-m", "tse", "adapt", source, "-o", ours, *base)
        peer_seconds = seconds("-c", PEER, source, peers)
        return {
            "before": accuracy(models, others),
            "adapted": accuracy([str(ours)], others),
            "peer": pickle.loads(peers.read_bytes()).score(others.text, others.sentiment),
            "seconds": our_seconds,
            "peer's seconds": peer_seconds,
        }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.adapting", description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--label-column")
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    parser.add_argument("-m", "--model", action="append", default=[])
    options = parser.parse_args()
    rows = read_examples(options.source, Columns(label=options.label_column))
    rows["key"] = dedup_keys(Posts.cut(rows.text))
    means = {
        size: pd.DataFrame(
            one_draw(rows, size, seed, options.model) for seed in range(DRAWS)
        ).mean()
        for size in options.sizes
    }
    print(f"Accuracy on other rows, and time: means of {DRAWS} draws")
    print(pd.DataFrame(means).T.rename_axis(columns="rows").round(4))


if __name__ == "__main__":
    main()
