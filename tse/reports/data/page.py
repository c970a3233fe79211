"""What a file of posts holds, and what is wrong with it."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from tse.analysis.spans import are_shifted, locate_spans, word_counts
from tse.analysis.vocabulary import count_words, telling_words
from tse.arrays import Bools
from tse.reports.data.clouds import PlacedWord, lay_out
from tse.reports.data.masks import svg_path
from tse.reports.shared.charts import Axis, round_step
from tse.reports.shared.render import label_colours, render
from tse.runs.scoring import pieces
from tse.text.duplicates import dedup_keys
from tse.text.posts import Posts

_EVERYTHING = "all posts"  # the one group of a file with no labels
_CLOUD_WORDS, _LISTED_WORDS, _EXAMPLES, _BINS = 150, 10, 8, 40


class Histogram(NamedTuple):
    median: float
    shares: list[float]


class Distribution(NamedTuple):
    axis: Axis
    by_label: dict[str, Histogram]


class Words(NamedTuple):
    cloud: list[PlacedWord]
    common: list[tuple[str, int]]
    telling: list[str]


class Flaw(NamedTuple):
    name: str
    rows: int
    examples: pd.DataFrame


def data_report(name: str, rows: pd.DataFrame, shape: Bools) -> str:
    """The page for `rows` as `read_rows` gives them, with word clouds in this `shape`.

    The name of their index says what it counts, such as "line".
    """
    has_labels, has_spans = (_is_filled(rows, each) for each in ("sentiment", "selected_text"))
    rows = rows.assign(
        sentiment=rows.sentiment if has_labels else _EVERYTHING,
        selected_text=rows.selected_text if has_spans else "",
        words=word_counts(rows.text),
    )
    shifted = has_spans and are_shifted(rows)
    rows = rows.join(locate_spans(rows, shifted=shifted))

    labelled = rows[rows.sentiment != ""]
    balance = labelled.sentiment.value_counts()
    labels = list(balance.index)
    return render(
        "data/page.html",
        name=name,
        unit=rows.index.name,
        size=len(rows),
        median_words=rows.words.median(),
        balance=balance.to_dict() if has_labels else {},
        spans=int((rows.end > 0).sum()),
        shifted=shifted,
        moved=int(((rows.start != rows.written_start) | (rows.end != rows.written_end)).sum()),
        colours=label_colours(labels),
        distributions=_distributions(labelled, labels),
        words=_words(labelled, labels, shape),
        shape={"height": shape.shape[0], "width": shape.shape[1], "outline": svg_path(shape)},
        flaws=_flaws(rows, has_labels=has_labels, has_spans=has_spans),
    )


def _is_filled(rows: pd.DataFrame, column: str) -> bool:
    return column in rows and any(map(str.strip, rows[column]))


def _distributions(rows: pd.DataFrame, labels: list[str]) -> list[Distribution]:
    def distribution(axis: Axis, values: "pd.Series[float]", bins: int) -> Distribution:
        by_label = {}
        for label in labels:
            if len(own := values[rows.sentiment[values.index] == label]):
                counts, _ = np.histogram(own.clip(upper=axis.high), bins, (0, axis.high))
                by_label[label] = Histogram(own.median(), (counts / len(own)).tolist())
        return Distribution(axis, by_label)

    # One very long post shouldn't squeeze the others into a single bar.
    longest = max(float(rows.words.quantile(0.999)), 4)
    length = Axis.linear("Words in a post", [0, longest + 1])
    bins = math.ceil(length.high / max(round_step(length.high / _BINS), 1))
    found = [distribution(length, rows.words.astype(float), bins)]
    if len(marked := rows[rows.end > 0]):
        spans = pd.Series(pieces(marked.text, marked[["start", "end"]].to_numpy()), marked.index)
        words = word_counts(spans).astype(float)
        share = Axis.linear("Share of the post in its span", [0, 1], percent=True)
        found += [
            distribution(Axis.linear("Words in a span", [0, length.high]), words, bins),
            distribution(share, words / marked.words, 20),
        ]
    return found


def _words(rows: pd.DataFrame, labels: list[str], shape: Bools) -> dict[str, Words]:
    counts = {label: count_words(rows.text[rows.sentiment == label]) for label in labels}
    everyone = sum(counts.values(), Counter[str]())
    return {
        label: Words(
            lay_out(own.most_common(_CLOUD_WORDS), shape),
            own.most_common(_LISTED_WORDS),
            telling_words(own, everyone, _LISTED_WORDS),
        )
        for label, own in counts.items()
    }


def _flaws(rows: pd.DataFrame, *, has_labels: bool, has_spans: bool) -> list[Flaw]:
    has_text, has_span = rows.words > 0, rows.selected_text.str.strip() != ""
    same = pd.Series(dedup_keys(Posts.cut(rows.text)), rows.index)
    found = {
        "Empty posts": rows[~has_text],
        "Repeats of an earlier post, ignoring case, mentions and links": rows[
            has_text & same.duplicated()
        ],
    }
    if has_labels:
        copies = rows.assign(same=same)[has_text & (rows.sentiment != "")]
        disputed = copies[copies.groupby("same").sentiment.transform("nunique") > 1]
        found["Copies whose labels disagree"] = disputed.sort_values(["same", "sentiment"])
        found["Rows with no label"] = rows[rows.sentiment == ""]
    if has_spans:
        found["Posts with no span"] = rows[has_text & ~has_span]
        found["Spans that aren't in their post"] = rows[has_span & (rows.end == 0)]
        found["Spans that cut a word"] = rows[rows.cuts_word]
    return [Flaw(name, len(each), each[:_EXAMPLES]) for name, each in found.items()]
