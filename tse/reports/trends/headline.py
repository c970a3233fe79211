"""The answer of a trends report in a few sentences, for the page and the terminal alike."""

from typing import NamedTuple

from tse.analysis.phrases import Reason
from tse.analysis.trends import Group, Peak, Trends
from tse.runs.intervals import Share

_PHRASES = 5


class Finding(NamedTuple):
    question: str
    answer: str
    detail: str


def headline(trends: Trends) -> list[Finding]:
    """Who feels it most, when, and in which words."""
    feeling, everyone = trends.scale.name, trends.everyone
    if len(trends.groups) > 1 and trends.groups[0].share.hits:
        top, second = trends.groups[:2]
        detail = (
            f"{_said(top.share, feeling)}, against {everyone.share.interval.mean:.0%} overall. "
        )
        detail += f"Next is {second.name}, at {second.share.interval.mean:.0%}"
        detail += "." if top.share.is_above(second.share) else ", which is too close to call."
        if trends.group_count > len(trends.groups):
            detail += f" Only the {len(trends.groups)} largest groups are compared."
        findings = [Finding(f"Most often {feeling}, by {trends.by}", top.name, detail)]
    else:
        top = everyone
        answer = f"{top.share.interval.mean:.0%} {feeling}"
        findings = [Finding("Overall", answer, f"{_said(top.share, feeling)}.")]
    findings += [_when(peak, feeling, None if top is everyone else top) for peak in top.peaks]
    if top.share.hits and (reasons := top.sides[0].reasons[:_PHRASES]):
        words = ", ".join(f"“{reason.phrase}”" for reason in reasons[:3])
        whose = "" if top is everyone else f" for {top.name}"
        detail = f"Of {top.share.hits:,} {feeling} tweets{whose}: {_counted(reasons)}."
        if settings := dict.fromkeys(f"“{each.settings[0]}”" for each in reasons if each.settings):
            detail += f" As in {', '.join(settings)}."
        findings.append(Finding("In these words", words, detail))
    return findings


def _when(peak: Peak, feeling: str, group: Group | None) -> Finding:
    question = f"Peak {peak.unit.name}" + (f" for {group.name}" if group else "")
    detail = f"{_said(peak.share, feeling)}."
    if not peak.is_clear:
        detail += f" Some other {peak.unit.name}s are within the margin of error."
    if peak.reasons:
        detail += f" Said then: {_counted(peak.reasons[:3])}."
    when = peak.unit.say(peak.period)
    return Finding(question, when[0].upper() + when[1:], detail)


def _said(share: Share, feeling: str) -> str:
    mean, low, high = share.interval
    tweets = "1 tweet was" if share.size == 1 else f"{share.size:,} tweets were"
    return f"{mean:.0%} of {tweets} {feeling} (95% interval {low:.0%} to {high:.0%})"


def _counted(reasons: list[Reason]) -> str:
    return ", ".join(f"“{reason.phrase}” ({reason.tweets:,})" for reason in reasons)
