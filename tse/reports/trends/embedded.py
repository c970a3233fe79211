"""The posts that a trends page carries, as its scripts read them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from tse.analysis.phrases import Phrase, PhraseIndex
from tse.analysis.trends import Trends
from tse.arrays import Ints
from tse.reports.trends.links import label_filters
from tse.text.markup import has_markup, without_markup

MOST_POSTS, MOST_CHARACTERS = 50_000, 10_000_000
_MOST_TO_CHECK = 5000


def embedded(
    trends: Trends, phrases: Iterable[Phrase], reasons: Iterable[Phrase]
) -> dict[str, Any]:
    """Every post, or a simple random sample, by column. Other parts list posts by their places.

    `phrases` and `reasons` are those that the page links to, in posts and in their spans.
    """
    # Hashes give a random order that is the same in every page on these posts.
    hashes = pd.util.hash_pandas_object(trends.posts[["row", "text"]], index=False).to_numpy()
    order = np.argsort(hashes, kind="stable")
    room = min(MOST_POSTS, int(MOST_CHARACTERS / max(trends.posts.text.str.len().mean(), 1)))
    kept = np.sort(order[:room])
    posts = trends.posts.iloc[kept]
    texts, starts, ends = zip(*map(plain, posts.text, posts.start, posts.end), strict=True)
    columns = {
        "row": posts.row.tolist(),
        "text": texts,
        "start": starts,
        "end": ends,
        "label": pd.Index(trends.scale.labels).get_indexer(pd.Index(posts.label)).tolist(),
        "topic": posts.topic.cat.codes.tolist(),
    }
    if posts.confidence.notna().any():
        columns["confidence"] = posts.confidence.fillna(0).round(2).tolist()
    if trends.timeline:
        columns["time"] = _nullable((posts.time - pd.Timestamp(0)) // pd.Timedelta(minutes=1))
    if "id" in posts:
        columns["id"] = posts.id.tolist()

    def among_kept(places: Ints) -> list[int]:
        shared: Ints = np.intersect1d(kept, places, assume_unique=True, return_indices=True)[1]
        return list(shared.tolist())

    return {
        "posts": columns,
        "total": len(trends.posts),
        "labels": trends.scale.labels,
        "labelFilters": list(label_filters(trends.scale).items()),
        "withReasons": [label for side in trends.scale.sides.values() for label in side],
        "topics": posts.topic.cat.categories.tolist(),
        "groups": [(each.name, among_kept(each.places)) for each in trends.shown + trends.rest],
        "phrases": _holders(trends.phrases, phrases, kept),
        "reasons": _holders(trends.span_phrases, reasons, kept),
        "sample": kept.searchsorted(order[: min(room, _MOST_TO_CHECK)]).tolist(),
        "checked": _checked(trends),
        "storageKey": f"tse {hashes.sum():x} {','.join(sorted(trends.scale.labels))}",
    }


def plain(text: str, start: int, end: int) -> tuple[str, int, int]:
    """The text without HTML tags, and the span's range in that."""
    if not has_markup(text):
        return text, start, end
    stripped, starts, _ = without_markup(text)
    return stripped, int(starts.searchsorted(start)), int(starts.searchsorted(end))


def _nullable(numbers: "pd.Series[float] | pd.Series[int]") -> list[int | None]:
    return [None if np.isnan(each) else int(each) for each in numbers.astype(float).tolist()]


def _holders(
    index: PhraseIndex, phrases: Iterable[Phrase], kept: Ints
) -> list[tuple[str, list[int]]]:
    distinct = {phrase.text: phrase for phrase in phrases}
    holders = index.holders(list(distinct.values()), kept)
    return [(text, own.tolist()) for text, own in zip(distinct, holders, strict=True)]


def _checked(trends: Trends) -> list[dict[str, Any]]:
    """Those of --checked, so that the next download has them too."""
    if trends.checks is None:
        return []
    checks = trends.checks.rows
    posts = trends.posts.iloc[checks.index]
    rows = checks.assign(row=posts.row, text=posts.text)
    return rows.to_dict("records")  # type: ignore[return-value]
