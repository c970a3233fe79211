"""A trends report as JSON, for a scheduled job."""

from datetime import timedelta, timezone
from itertools import zip_longest
from typing import Any

from tse.analysis.labelling import LabelledPosts
from tse.analysis.periods import Times
from tse.analysis.spikes import Spike
from tse.analysis.trends import Cause, Subset, Trends


def summary(trends: Trends, labelled: LabelledPosts, times: Times | None) -> dict[str, Any]:
    offset = times.dates.offset if times else None
    spikes = zip_longest(trends.spikes, trends.causes)
    overall = _subset(trends.everyone)
    del overall["name"]
    return overall | {
        "groups": list(map(_subset, trends.groups or [trends.everyone])),
        "spikes": [_spike(spike, cause, offset) for spike, cause in spikes],
        "topics": list(map(_subset, trends.topics)),
        "negative_labels": trends.scale.followed,
        "left_out": labelled.left_out,
        "model": labelled.digest,
        "corrected": trends.checks is not None,
    }


def _subset(subset: Subset) -> dict[str, Any]:
    hits, size, interval = subset.share
    shares = dict(zip(("share", "low", "high"), (round(each, 6) for each in interval), strict=True))
    return {"name": subset.name, "posts": size, "negative": hits} | shares


def _spike(spike: Spike, cause: Cause | None, offset: timedelta | None) -> dict[str, Any]:
    zone = None if offset is None else timezone(offset)
    return {
        "group": spike.group,
        "start": spike.start.replace(tzinfo=zone).isoformat(),
        "end": spike.end.replace(tzinfo=zone).isoformat(),
        "posts": spike.posts,
        "negative": spike.negative,
        "usual_negative": round(spike.usual_negative, 1),
        "topics": list(cause.topics) if cause else [],
        "phrases": [phrase.text for phrase in cause.phrases] if cause else [],
    }
