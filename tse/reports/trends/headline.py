"""The answer of a trends report in a few sentences, for the page and the terminal alike."""

from collections.abc import Iterable
from typing import NamedTuple

from tse.analysis.periods import say_stretch
from tse.analysis.shares import Share
from tse.analysis.topics import OTHER
from tse.analysis.trends import ENOUGH_POSTS, Cause, Peak, Subset, Trends
from tse.reports.trends.links import Filters, during, in_period

_SPIKES, _TOPICS, _PHRASES = 3, 4, 5


class Finding(NamedTuple):
    question: str
    answer: str
    detail: str
    filters: Filters  # that list its posts in the page


def spike_findings(trends: Trends) -> list[Finding]:
    """The strongest spikes, with what is new in each."""
    total = len(trends.spikes)
    return [
        _spike(cause, f"Spike {rank} of {total}" if total > 1 else "Spike", trends.scale.name)
        for rank, cause in enumerate(trends.causes[:_SPIKES], 1)
    ]


def headline(trends: Trends) -> list[Finding]:
    """Who feels it most, when, about what and in which words."""
    feeling, overall = trends.scale.name, trends.everyone.share
    if len(ranked := trends.ranked) > 1 and ranked[0].share.hits:
        top, second = ranked[:2]
        detail = f"{_said(top.share, feeling)}, against {overall.interval.mean:.0%} overall. "
        detail += f"Next is {second.name}, at {second.share.interval.mean:.0%}"
        detail += "." if top.share.is_above(second.share) else ", which is too close to call."
        question, answer = f"Most often {feeling}, by {trends.by}", top.name
    else:
        top, detail = trends.everyone, f"{_said(overall, feeling)}."
        if len(trends.groups) > max(len(ranked), 1):
            detail += f" A group needs {trends.enough_posts} posts to be ranked."
        question, answer = "Overall", f"{overall.interval.mean:.0%} {feeling}"
    whose = "" if top is trends.everyone else f" for {top.name}"
    filters = {"group": top.name, "label": feeling}
    findings = [
        Finding(question + (", corrected" if trends.checks else ""), answer, detail, filters)
    ]
    when = whose + (", as labelled" if trends.checks else "")
    findings += [_peak(peak, feeling, when, filters) for peak in trends.peaks(top)]
    if top.share.hits >= ENOUGH_POSTS // 2:
        findings += _why(trends, top, whose, filters)
    return findings


def _spike(cause: Cause, title: str, feeling: str) -> Finding:
    spike = cause.spike
    detail = (
        f"{spike.negative:,} of {spike.posts:,} posts were {feeling}, where about "
        f"{spike.usual_negative:,.0f} is usual."
    )
    if cause.topics:
        detail += f" Topics that rose: {_counted(cause.topics.items())}."
    if cause.phrases:
        detail += f" New phrases: {_counted(each[:2] for each in cause.phrases)}."
    filters = {"group": spike.group, "label": feeling} | during(spike.start, spike.end)
    return Finding(title, f"{spike.group}, {say_stretch(spike.start, spike.end)}", detail, filters)


def _peak(peak: Peak, feeling: str, whose: str, filters: Filters) -> Finding:
    detail = f"{_said(peak.share, feeling)}."
    if not peak.is_clear:
        detail += f" Some other {peak.unit.name}s are within the margin of error."
    when = peak.unit.say(peak.period)
    filters = filters | in_period(peak.period)
    return Finding(f"Peak {peak.unit.name}{whose}", when[0].upper() + when[1:], detail, filters)


def _why(trends: Trends, top: Subset, whose: str, filters: Filters) -> list[Finding]:
    findings = []
    among = f"Of {top.share.hits:,} {trends.scale.name} posts{whose}"
    counts = trends.topic_counts(top.places)
    topics = [each for each in counts.items() if each[1] and each[0] != OTHER]
    if topics := sorted(topics, key=lambda each: -each[1])[:_TOPICS]:
        name, detail = topics[0][0], f"{among}: {_counted(topics)}."
        findings.append(Finding(f"Top topic{whose}", name, detail, filters | {"topic": name}))
    if phrases := trends.feelings(top, _PHRASES):
        words = ", ".join(f"“{phrase.text}”" for phrase in phrases[:3])
        detail = f"{among}: {_counted(each[:2] for each in phrases)}."
        findings.append(Finding("In these words", words, detail, filters))
    return findings


def _said(share: Share, feeling: str) -> str:
    mean, low, high = share.interval
    posts = "1 post was" if share.size == 1 else f"{share.size:,} posts were"
    return f"{mean:.0%} of {posts} {feeling} (95% interval {low:.0%} to {high:.0%})"


def _counted(counts: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"“{name}” ({count:,})" for name, count in counts)
