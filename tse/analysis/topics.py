"""What posts are about, found from the posts alone.

Words get vectors from the words that they occur with (PMI, reduced by SVD), a post is the sum of
its words, and posts are clustered by direction (spherical k-means). Each cluster is named by the
phrases that set it apart.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from tse.analysis.corpus import Corpus
from tse.analysis.phrases import Phrase, PhraseIndex, surprise
from tse.analysis.vocabulary import is_content, is_leading, is_negation, stems
from tse.arrays import Bools, Floats, Ints, factorise

OTHER = "other"
_MOST_TOPICS = 14  # besides `OTHER`
# A few more clusters than topics, as k-means may split one subject and spend a cluster on noise.
_CLUSTERS, _POSTS_PER_CLUSTER, _SAME_TOPIC = 16, 15, 0.6
_STARTS, _STEPS = 8, 15
_SAMPLE, _TRIAL_SAMPLE = 30_000, 5000  # posts that topics are learned from, and each start
_VOCABULARY, _COMMON_WORDS, _LEAST_POSTS, _DIMENSIONS = 2000, 300, 3, 64
_CALM_WEIGHT = 0.1  # of a post that isn't negative: complaints need the finer topics
_LEAST_SIMILARITY = 0.3
_COHERENT = 0.5  # the share of a cluster that has some telling phrase, if it is one subject
_EVERYWHERE = 0.1  # of all posts, past which a phrase names only a topic that has most of it
_NAME_PHRASES, _TELLING_PHRASES, _NAME_SHARE = 3, 30, 0.1


class Topics(NamedTuple):
    names: list[str]  # the last is `OTHER`
    numbers: Ints  # each post's
    warnings: list[str]


def find_topics(corpus: Corpus, phrases: PhraseIndex, negative: Bools) -> Topics:
    """One topic for each post, the same on every run."""
    with threadpool_limits(1):  # on matrices this small, BLAS's other threads only spin
        clusters = _cluster(_terms(corpus), negative)
    topics: dict[str, int] = {}
    numbers = np.full(corpus.size, -1)
    for cluster in np.unique(clusters[clusters >= 0]):
        posts = np.flatnonzero(clusters == cluster)
        if telling := _telling_phrases(posts, phrases, corpus.size):
            # Posts of rare words cluster too, for no better reason than that they fit nowhere.
            holders = np.unique(np.concatenate(phrases.holders(list(telling), posts)))
            members = posts if len(holders) >= _COHERENT * len(posts) else posts[holders]
            numbers[members] = topics.setdefault(_name(telling), len(topics))
    return Topics([*topics, OTHER], np.where(numbers < 0, len(topics), numbers), [])


def _terms(corpus: Corpus) -> csr_array:
    """[posts, stems]: which words each post has, leaving out those that name no subject."""

    def is_term(word: str) -> bool:
        return (
            word[:1].isalnum() and is_content(word) and not (is_negation(word) or is_leading(word))
        )

    numbers, distinct = factorise(stems(corpus.words))
    places = np.flatnonzero(corpus.where(is_term))
    return corpus.incidence(places, numbers[corpus.tokens[places]], len(distinct))


def _cluster(terms: csr_array, negative: Bools) -> Ints:
    """Each post's cluster, or -1."""
    random = np.random.default_rng(0)
    # Copies of one post would make its words look like a subject.
    _, distinct = np.unique(terms @ random.random(terms.shape[1]), return_index=True)
    sample = random.permutation(distinct)[:_SAMPLE]
    counts = terms[sample].sum(0)
    commonest = np.argsort(-counts, kind="stable")[:_VOCABULARY]
    terms = terms[:, commonest[counts[commonest] >= _LEAST_POSTS]]
    if terms.shape[1] < 2:
        return np.full(len(negative), -1)

    vectors = _unit(terms @ _word_vectors(terms[sample], random))
    sample = sample[vectors[sample].any(1)]
    if len(sample) < 2 * _POSTS_PER_CLUSTER:
        return np.full(len(negative), -1)
    # Without what all posts share, or the whole file would seem to be one topic.
    vectors = _unit(vectors - vectors[sample].mean(0) * vectors.any(1, keepdims=True))
    weights = np.where(negative, 1, _CALM_WEIGHT).astype(np.float32)
    return _assign(vectors, _centres(vectors[sample], weights[sample], random), weights)


def _word_vectors(terms: csr_array, random: np.random.Generator) -> Floats:
    """[stems, D], longer for words that say more about a post. Stems come commonest first."""
    together = (terms.T @ terms).toarray()
    np.fill_diagonal(together, 0)
    totals = together.sum(1) + 1
    expected = np.outer(totals, totals / totals.sum())
    pmi = np.log((together + 0.5) / (expected + 0.5))

    basis = random.standard_normal((len(pmi), _DIMENSIONS), np.float32)
    for _ in range(4):  # a randomised SVD, which a symmetric matrix makes this short
        basis, _ = np.linalg.qr(pmi @ basis)
    values, axes = np.linalg.eigh(basis.T @ pmi @ basis)
    vectors = _unit(basis @ axes * np.sqrt(abs(values)))

    # "Luggage" changes which words come with it, and "today" hardly does.
    seen, chance = together[:, :_COMMON_WORDS], expected[:, :_COMMON_WORDS]
    divergence = (seen * np.log((seen + 2) / (chance + 2))).sum(1) / totals
    lengths = divergence.clip(1e-3) * terms.sum(0) ** 0.25
    return np.asarray(vectors * lengths[:, None], np.float32)


def _centres(vectors: Floats, weights: Floats, random: np.random.Generator) -> Floats:
    """The centres of the best of several runs of weighted spherical k-means."""
    count = min(_CLUSTERS, len(vectors) // _POSTS_PER_CLUSTER)

    def improved(centres: Floats, size: int) -> Floats:
        some = vectors[:size]
        for _ in range(_STEPS):
            nearest = (some @ centres.T).argmax(1)
            members = weights[:size], nearest, np.arange(len(some) + 1)
            centres = _unit(csr_array(members, (len(some), count)).T @ some)
        return centres

    chances = weights / weights.sum()
    starts = (random.choice(vectors, count, replace=False, p=chances) for _ in range(_STARTS))
    runs = (improved(centres, _TRIAL_SAMPLE) for centres in starts)
    best = max(runs, key=lambda centres: float((vectors @ centres.T).max(1) @ weights))
    return improved(best, len(vectors))


def _assign(vectors: Floats, centres: Floats, weights: Floats) -> Ints:
    """Each post's cluster, once near centres are merged, or -1 if it fits none of the largest."""
    merged = np.arange(len(centres))
    for one, other in np.argwhere(np.triu(centres @ centres.T, 1) > _SAME_TOPIC):
        merged[merged == merged[other]] = merged[one]
    similarity = vectors @ centres.T
    clusters, fit = merged[similarity.argmax(1)], similarity.max(1)
    largest = np.argsort(-np.bincount(clusters, weights * fit))[:_MOST_TOPICS]
    return np.where((fit >= _LEAST_SIMILARITY) & np.isin(clusters, largest), clusters, -1)


def _telling_phrases(posts: Ints, phrases: PhraseIndex, total: int) -> dict[Phrase, float]:
    """The phrases that best set these posts apart, and their scores."""
    counts = phrases.counts(posts)
    scores = surprise(counts, len(posts), phrases.totals - counts, total - len(posts))
    # Favouring what is said only here over what is said everywhere, but here most.
    exclusive = counts / phrases.totals
    is_everywhere = (phrases.totals > _EVERYWHERE * total) & (exclusive < 0.5)
    scores *= ((counts >= _LEAST_POSTS) & ~is_everywhere) * np.sqrt(exclusive)
    return {
        each: scores[each.number]
        for each in phrases.ranked(posts, scores, _TELLING_PHRASES, overlap=1)
    }


def _name(scores: dict[Phrase, float]) -> str:
    """As in "bag, luggage, lost". The forms of a word share their scores."""
    forms: dict[frozenset[str], list[Phrase]] = defaultdict(list)
    for phrase in scores:
        forms[frozenset(stems(list(filter(is_content, phrase.text.split()))))].append(phrase)
    pooled = {words: sum(map(scores.__getitem__, own)) for words, own in forms.items()}
    parts: list[str] = []
    said: set[str] = set()
    for words in sorted(pooled, key=lambda words: -pooled[words]):
        if said.isdisjoint(words) and pooled[words] >= _NAME_SHARE * max(pooled.values()):
            parts.append(forms[words][0].text)
            said |= words
    return ", ".join(parts[:_NAME_PHRASES])


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12))
