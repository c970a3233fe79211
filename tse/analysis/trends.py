"""Shares of a feeling by group, period and topic, with its spikes and the reasons given for it."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tse.analysis.checks import Checks
from tse.analysis.corpus import Corpus
from tse.analysis.groups import EVERYONE, Groups
from tse.analysis.keywords import Keywords, match_keywords
from tse.analysis.labelling import LabelledPosts
from tse.analysis.periods import DAY, Timeline, Times, Unit
from tse.analysis.phrases import Phrase, PhraseIndex, surprise
from tse.analysis.shares import Estimator, Share
from tse.analysis.spikes import Spike, find_spikes
from tse.analysis.topics import OTHER, find_topics
from tse.arrays import Ints
from tse.tables.formats.table import counted, some_rows

ENOUGH_POSTS = 20  # for a period to be a peak, or a small file's group to be ranked
_RANKED_SHARE, _ALWAYS_RANKED = 0.0025, 100  # in a larger file, one person may write that many
_SHOWN_GROUPS, _SCANNED_GROUPS, _EXPLAINED_SPIKES, _MOST_SIDES = 20, 100, 10, 5
_REASONS, _OTHER_REASONS, _CONTEXTS, _NEW_PHRASES, _NEW_TOPICS = 8, 4, 2, 5, 3
_LEAST_SURPRISE, _LEAST_USES, _LEAST_SHARE = 4, 5, 0.04  # of a phrase that is new in a spike
_LEAST_RISE = 0.12  # of a spike's extra posts, for a topic to be named


class Subset(NamedTuple):
    """Some of the posts: a group's, a topic's or a period's."""

    name: str
    places: Ints  # in `Trends.posts`
    share: Share  # of the followed labels


class Peak(NamedTuple):
    unit: Unit
    period: pd.Period
    share: Share
    is_clear: bool  # its share is above every other period's by more than chance


class Reason(NamedTuple):
    phrase: Phrase  # in spans
    contexts: list[Phrase]  # longer phrases around it, as most spans are a single word


class Side(NamedTuple):
    """Why some posts have one of the labels that are listed together."""

    name: str
    label: str  # whose colour it takes
    posts: int
    reasons: list[Reason]


class Cause(NamedTuple):
    """What is new in a spike's negative posts, beside its group's others."""

    spike: Spike
    topics: dict[str, int]
    phrases: list[Phrase]
    example: int  # a post's place


class Trends:
    """Everything that a trends report says.

    `posts` has `LabelledPosts`' columns, `row`, `topic`, `negative` for the followed labels, and
    with dates `time` and `period`. `groups` holds every group, worst first, and those too small
    to rank last. `shown` is those that a page has room for, and `rest` adds up the others.
    """

    def __init__(
        self,
        labelled: LabelledPosts,
        times: Times | None = None,
        groups: Groups | None = None,
        keywords: Keywords | None = None,
        checks: Checks | None = None,
    ) -> None:
        self.scale, self.checks = labelled.scale, checks
        self.notes, self.warnings = list(labelled.notes), list(labelled.warnings)
        if explanation := self.scale.explanation:
            self.warnings.append(explanation)
        posts = labelled.posts.reset_index(names="row")
        self.posts = posts = posts.assign(negative=posts.label.isin(self.scale.followed))
        self._negative = posts.negative.to_numpy()
        self._estimator = self._corrected(checks) if checks else Estimator(self._negative)
        self.everyone = self._subset(EVERYONE, np.arange(len(posts)))

        texts = posts.text.tolist()
        corpus = Corpus.of(texts)
        self.phrases = PhraseIndex(corpus)
        ranges = zip(texts, posts.start.tolist(), posts.end.tolist(), strict=True)
        self.span_phrases = PhraseIndex(Corpus.of([text[start:end] for text, start, end in ranges]))
        self.topics = self._find_topics(corpus, keywords)

        self.by = groups.by if groups else ""
        self.enough_posts = int(np.clip(_RANKED_SHARE * len(posts), ENOUGH_POSTS, _ALWAYS_RANKED))
        self.groups = self._rank(groups) if groups else []
        self.timeline = self._date_posts(times) if times else None
        self.spikes = self._find_spikes(self.timeline) if self.timeline else []
        self.causes = [self._explain(spike) for spike in self.spikes[:_EXPLAINED_SPIKES]]
        self.shown, self.rest = self._choose_groups() if groups else ([], [])

    @property
    def ranked(self) -> list[Subset]:
        return [group for group in self.groups if group.share.size >= self.enough_posts]

    def label_counts(self, subset: Subset) -> dict[str, int]:
        counts = self.posts.label.iloc[subset.places].value_counts()
        return {label: int(counts.get(label, 0)) for label in self.scale.labels}

    def topic_counts(self, places: Ints) -> dict[str, int]:
        """How many of the negative posts among these are on each topic, in the topics' order."""
        counts = self.posts.topic.iloc[self._negatives(places)].value_counts()
        return {topic.name: int(counts[topic.name]) for topic in self.topics}

    def by_period(self, subset: Subset) -> dict[int, Subset]:
        """By the numbers of the timeline's periods, without those that have no posts."""
        periods = self.posts.period.to_numpy()[subset.places]
        return {
            period: self._subset(subset.name, subset.places[periods == period])
            for period in np.unique(periods[periods >= 0]).tolist()
        }

    def peaks(self, subset: Subset) -> list[Peak]:
        """The worst period, and the worst day if periods are longer."""
        if not self.timeline:
            return []
        units = [self.timeline.unit, DAY] if self.timeline.hides_days else [self.timeline.unit]
        return [peak for unit in units if (peak := self._peak(subset, unit))]

    def feelings(self, subset: Subset, limit: int) -> list[Phrase]:
        """The phrases that its negative posts' spans most often hold."""
        return self.span_phrases.commonest(
            self._negatives(subset.places), limit, besides=subset.name
        )

    def sides(self, subset: Subset) -> list[Side]:
        """The followed labels' reasons, and then those of the commonest others."""
        labels = self.posts.label.iloc[subset.places]
        places = {name: subset.places[labels.isin(own)] for name, own in self.scale.sides.items()}
        names = sorted(places, key=lambda name: (name != self.scale.name, -len(places[name])))
        sides = []
        for name in filter(lambda name: len(places[name]), names[:_MOST_SIDES]):
            limit = _REASONS if name == self.scale.name else _OTHER_REASONS
            phrases = self.span_phrases.commonest(places[name], limit, besides=subset.name)
            reasons = [
                Reason(phrase, self.phrases.around(phrase.text, places[name][own], _CONTEXTS))
                for phrase, own in zip(
                    phrases, self.span_phrases.holders(phrases, places[name]), strict=True
                )
            ]
            sides.append(Side(name, self.scale.sides[name][0], len(places[name]), reasons))
        return sides

    def example(self, places: Ints, phrases: list[Phrase], index: PhraseIndex) -> int:
        """The place of a negative post among these that holds the most of these phrases."""
        places = self._negatives(places)
        held = np.zeros(len(places))
        for rank, own in enumerate(index.holders(phrases, places), 1):
            held[own] += 1 / rank
        return int(places[(held + self.posts.confidence.iloc[places].fillna(0) / 10).argmax()])

    def _subset(self, name: str, places: Ints) -> Subset:
        return Subset(name, places, self._estimator.share(places))

    def _negatives(self, places: Ints) -> Ints:
        return places[self._negative[places]]

    def _corrected(self, checks: Checks) -> Estimator:
        self.notes += checks.notes
        self.warnings += checks.warnings
        sample = checks.rows[checks.rows.random].label.isin(self.scale.followed)
        checked = sample.astype(float).reindex(self.posts.index).to_numpy()
        return Estimator(self._negative, checked, trust=checks.is_blind)

    def _find_topics(self, corpus: Corpus, keywords: Keywords | None) -> list[Subset]:
        """Give each post its `topic`. Those with the most negative posts come first."""
        if keywords:
            topics = match_keywords(corpus, keywords)
        else:
            topics = find_topics(corpus, self.phrases, self._negative)
        self.warnings += topics.warnings
        self.posts["topic"] = pd.Categorical.from_codes(topics.numbers, pd.Index(topics.names))
        places = (np.flatnonzero(topics.numbers == number) for number in range(len(topics.names)))
        found = [
            self._subset(*each) for each in zip(topics.names, places, strict=True) if len(each[1])
        ]
        return sorted(found, key=lambda topic: (topic.name == OTHER, -topic.share.hits))

    def _rank(self, groups: Groups) -> list[Subset]:
        places = groups.places(self.posts)
        if sum(map(len, places.values())) > len(_union(places.values())):
            self.notes.append("A post counts towards each of its groups.")
        found = [self._subset(name, own) for name, own in places.items()]
        return sorted(
            found,
            key=lambda each: (
                each.share.size < self.enough_posts,
                -each.share.interval.mean,
                -each.share.size,
            ),
        )

    def _choose_groups(self) -> tuple[list[Subset], list[Subset]]:
        """The largest groups and any that the headline names; then rows for the other posts."""
        named = {each.name for each in self._largest(_SHOWN_GROUPS) + self.ranked[:2]}
        named |= {cause.spike.group for cause in self.causes}
        shown = [group for group in self.groups if group.name in named]
        in_shown, in_any = (_union(g.places for g in each) for each in (shown, self.groups))
        hidden = counted(len(self.groups) - len(shown), "smaller group")
        blanks = f"No {self.by}"
        # The page finds a row's posts by its name, which a group may already have.
        blanks += " (blank)" if blanks in named else ""
        rest = {
            f"Only in the {hidden}": np.setdiff1d(in_any, in_shown),
            blanks: np.setdiff1d(self.everyone.places, in_any),
        }
        return shown, [self._subset(name, own) for name, own in rest.items() if len(own)]

    def _largest(self, count: int) -> list[Subset]:
        return sorted(self.groups, key=lambda group: -group.share.size)[:count]

    def _date_posts(self, times: Times) -> Timeline | None:
        """Give each post its `time` and `period`, and account for those that have none."""
        posts, timeline = self.posts, None
        posts["time"] = times.dates.times[posts.row].to_numpy()
        self.notes += times.dates.notes
        undated = times.cells[posts.row[posts.time.isna()].unique()]
        is_blank = undated.str.strip() == ""
        left_out = {
            "with no date": undated[is_blank],
            "whose date can't be read": undated[~is_blank],
        }
        if posts.time.notna().any():
            timeline = Timeline.of(posts.time.dropna())
            posts["period"] = timeline.place(posts.time)
            is_stray = posts.time.notna() & (posts.period < 0)
            left_out["dated far from the rest"] = times.cells[posts.row[is_stray].unique()]
            posts["time"] = posts.time.mask(is_stray)
        for fault, cells in left_out.items():
            if len(cells):
                example = f", such as {cell[:40]!r}" if (cell := cells.iloc[0].strip()) else ""
                which = f"{some_rows(cells.index, 'row')} {fault}{example}"
                self.warnings.append(f"In the totals but not the timeline: {which}.")
        return timeline

    def _peak(self, subset: Subset, unit: Unit) -> Peak | None:
        posts = self.posts[["time", "negative"]].iloc[subset.places]
        periods = posts.groupby(posts.time.dt.to_period(unit.frequency)).indices
        shares: dict[Any, Share] = {
            period: self._estimator.share(subset.places[own]).as_labelled
            for period, own in periods.items()
            if len(own) >= ENOUGH_POSTS
        }
        if len(periods) < 2 or not any(share.hits for share in shares.values()):
            return None
        # By the low end, so that 19 posts out of 20 don't outrank 900 out of 1,000.
        period = max(shares, key=lambda each: shares[each].interval.low)
        share = shares.pop(period)
        return Peak(unit, period, share, all(map(share.is_above, shares.values())))

    def _find_spikes(self, timeline: Timeline) -> list[Spike]:
        if self.posts.time.max() - self.posts.time.min() < 2 * timeline.step:
            self.warnings.append(
                "The file covers too short a time to show what is usual, or a spike."
            )
        if len(self.ranked) > _SCANNED_GROUPS:
            self.notes.append(f"Spikes were sought in the {_SCANNED_GROUPS} largest groups.")
        groups = {group.name: group.places for group in self._largest(_SCANNED_GROUPS)}
        return find_spikes(self.posts[["time", "negative"]], groups, timeline.step)

    def _explain(self, spike: Spike) -> Cause:
        group = next(each for each in (*self.groups, self.everyone) if each.name == spike.group)
        negatives = self._negatives(group.places)
        is_inside = spike.covers(self.posts.time.iloc[negatives])
        inside, outside = negatives[is_inside], negatives[~is_inside]

        counts = self.phrases.counts(inside)
        scores = surprise(counts, len(inside), self.phrases.counts(outside), len(outside))
        is_new = (scores >= _LEAST_SURPRISE) & (
            counts >= max(_LEAST_USES, _LEAST_SHARE * len(inside))
        )
        phrases = self.phrases.ranked(inside, scores * is_new, _NEW_PHRASES, besides=spike.group)

        during, usual = (pd.Series(self.topic_counts(each)) for each in (inside, outside))
        rises = (during - usual / max(len(outside), 1) * spike.usual_negative).drop(
            OTHER, errors="ignore"
        )
        names = rises[rises >= _LEAST_RISE * spike.excess].nlargest(_NEW_TOPICS).index
        topics = {name: int(during[name]) for name in names}
        return Cause(spike, topics, phrases, self.example(inside, phrases, self.phrases))


def _union(groups: Iterable[Ints]) -> Ints:
    return np.unique(np.concatenate([np.zeros(0, int), *groups]))
