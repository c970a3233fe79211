"""How well and how fast `tse report trends` works, on a file that people have labelled.

The report sees only the text, time and group. People's labels and reasons are the truth.

    python -m benchmarks.trends FILE --time NAME --by NAME --label NAME --reason NAME
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import normalized_mutual_info_score

from tse.analysis.corpus import Corpus
from tse.analysis.phrases import PhraseIndex
from tse.analysis.shares import Estimator
from tse.analysis.spikes import Spike, find_spikes
from tse.analysis.topics import find_topics
from tse.loading import load
from tse.tables.dates import read_dates

_HOUR = pd.Timedelta(hours=1)
_OUTAGE_POSTS, _OUTAGES_PER_GROUP, _SHUFFLES = 100, 10, 100
_CHECKED_POSTS, _DRAWS = 200, 500


def topics(posts: pd.DataFrame, random: np.random.Generator) -> None:
    start = time.process_time()
    corpus = Corpus.of(posts.text.tolist())
    found = find_topics(corpus, PhraseIndex(corpus), posts.negative.to_numpy())
    seconds, known = time.process_time() - start, (posts.reason != "").to_numpy()
    score = normalized_mutual_info_score(posts.reason[known], found.numbers[known])
    print(f"{len(found.names)} topics in {seconds:.1f} s: NMI {score:.3f} on {known.sum():,} posts")
    print(" | ".join(found.names))


def spikes(posts: pd.DataFrame, random: np.random.Generator) -> None:
    """An outage is some of the file's real complaints, copied into one hour of one group."""

    def scan(table: pd.DataFrame) -> list[Spike]:
        return find_spikes(table[["time", "negative"]], table.groupby("group").indices, _HOUR)

    for group, own in posts.groupby("group"):
        found = 0
        for hour in (
            own.time.dt.floor("h").drop_duplicates().sample(_OUTAGES_PER_GROUP, random_state=random)
        ):
            outage = posts[posts.truth].sample(_OUTAGE_POSTS, random_state=random)
            top = scan(pd.concat([posts, outage.assign(group=group, time=hour)]))[:3]
            found += any(each.group == group and each.start <= hour < each.end for each in top)
        print(f"{group}: {found} of {_OUTAGES_PER_GROUP} outages are in the top three spikes")
    shuffled = (posts.assign(negative=random.permutation(posts.negative)) for _ in range(_SHUFFLES))
    print(f"{sum(map(bool, map(scan, shuffled)))} of {_SHUFFLES} shuffled files have a spike")


def shares(posts: pd.DataFrame, random: np.random.Generator) -> None:
    truth, labels = posts.truth.to_numpy(), posts.negative.to_numpy()
    subsets = {"All posts": np.arange(len(posts)), **posts.groupby("group").indices}
    intervals = []
    for _ in range(_DRAWS):
        checked = np.full(len(posts), np.nan)
        sample = random.choice(len(posts), _CHECKED_POSTS, replace=False)
        checked[sample] = truth[sample]
        estimator = Estimator(labels, checked)
        intervals.append([estimator.share(own).interval for own in subsets.values()])
    for (name, own), (means, lows, highs) in zip(
        subsets.items(), np.transpose(intervals, (1, 2, 0)), strict=True
    ):
        true = truth[own].mean()
        print(
            f"{name}: true {true:.1%}, labelled {labels[own].mean():.1%}, corrected "
            f"{means.mean():.1%} ±{np.mean(highs - lows) / 2:.1%}, which holds the truth in "
            f"{np.mean((lows <= true) & (true <= highs)):.1%} of {_DRAWS} draws"
        )


def speed(posts: pd.DataFrame, size: int, model: str) -> None:
    """The whole command, on the file repeated week after week up to `size` posts."""
    rounds, rows = np.divmod(np.arange(size), len(posts))
    table = posts[["text", "time", "group"]].iloc[rows]
    table = table.assign(time=table.time + pd.to_timedelta(7 * rounds, "D"))
    with tempfile.TemporaryDirectory() as folder:
        source, page = Path(folder, "posts.csv"), Path(folder, "report.html")
        table.to_csv(source, index=False)
        command = ["report", "trends", source, "--time", "time", "--by", "group", "-o", page]
        command += ["-m", model]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([sys.executable, "-m", "tse", *command], check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        print(
            f"{size:,} posts: {seconds:.1f} s of CPU, {after.ru_maxrss / 1e6:.1f} GB of memory, "
            f"a page of {page.stat().st_size / 1e6:.1f} MB"
        )


def main() -> None:
    measures = {"topics": topics, "spikes": spikes, "shares": shares}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("file", type=Path)
    for column in ("time", "by", "label", "reason"):
        parser.add_argument(f"--{column}", required=True, metavar="NAME")
    parser.add_argument("-m", "--model", default="bundled")
    parser.add_argument("--no-reason", default="Can't Tell", help="a reason that isn't scored")
    parser.add_argument("--measures", nargs="*", choices=measures, default=measures)
    parser.add_argument("--sizes", nargs="*", type=int, default=[15_000], help="to time")
    options = parser.parse_args()

    table = pd.read_csv(options.file, dtype=str, na_filter=False)
    posts = pd.DataFrame(
        {
            "text": table.text,
            "time": read_dates(table[options.time], None, str(options.file)).times,
            "group": table[options.by],
            "truth": table[options.label] == "negative",
            "reason": table[options.reason].replace(options.no_reason, ""),
        }
    )
    for size in options.sizes:
        speed(posts, size, options.model)
    if options.measures:
        model = load(options.model)
        posts["negative"] = model.answer(posts.text.tolist()).labels == model.labels.index(
            "negative"
        )
    for name in options.measures:
        measures[name](posts, np.random.default_rng(0))


if __name__ == "__main__":
    main()
