"""Fitting a classical baseline on a corpus."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pytorch_lightning.loggers import Logger

from tse.baselines.classifiers import CLASSIFIERS
from tse.baselines.features import BagFeaturiser, train_word2vec
from tse.baselines.model import BaselineModel
from tse.errors import InputError, Unworkable
from tse.inference.card import ModelCard
from tse.inference.predictor import Predictor
from tse.inputs.vectors import WordVectors
from tse.runs.scoring import predictions_for
from tse.text.labels import label_numbers
from tse.text.posts import Posts
from tse.training.checks import unknown_key
from tse.training.config import Config, Features
from tse.training.data.corpus import Corpus
from tse.training.leakage import provenance
from tse.training.learner import Outcome
from tse.training.targets import check_arguments

_STRONGEST_WORDS = 25
_SPAN_KEYS: dict[str, list[str]] = {"whole_tweet": [], "heaviest_words": ["word_cost"]}


def check_baseline(config: Config, features: Features) -> None:
    """Refuse settings that the classifier or its features don't take, or can't share."""
    kind, options = config.model.name, features.options
    if kind not in CLASSIFIERS:
        raise InputError(f"{kind} takes no features: they are for {', '.join(CLASSIFIERS)}.")
    _classifier(config)
    word2vec = options.pop("word2vec", None)
    check_arguments("features.word2vec", word2vec or (), train_word2vec)
    check_arguments("features", options, BagFeaturiser.fit)
    if "weighting" not in options and options:
        raise InputError(
            f"features.{next(iter(options))} would have no effect: {features.name} counts no words."
        )
    if kind == "naive_bayes" and word2vec:
        reason = "it counts words, and averaged word vectors have negative values"
    elif kind == "heaviest_words" and "weighting" not in options:
        reason = "it needs a weight for each word, and averaged word vectors have none"
    else:
        return
    raise Unworkable(f"{kind} can't use features={features.name}: {reason}. Use onehot or tfidf.")


def _classifier(config: Config) -> Any:
    kind, options = config.model.name, config.model.options
    options.pop("vectors", None)
    if (spans := options.pop("spans", None)) is not None:
        if kind not in _SPAN_KEYS:
            raise InputError(f"model.spans would have no effect: {kind} gives labels only.")
        for name in spans.keys() - _SPAN_KEYS[kind]:
            raise unknown_key(f"model.spans.{name}", _SPAN_KEYS[kind])
    try:
        classifier = CLASSIFIERS[kind](**options)
    except TypeError as error:
        raise InputError(f"{kind} refuses the model.* settings: {error}") from error
    parameters = classifier.get_params()
    seeds = [name for name in parameters if name.endswith("random_state") and not parameters[name]]
    return classifier.set_params(**dict.fromkeys(seeds, config.seed))


class BaselineLearner:
    def __init__(
        self, config: Config, features: Features, corpus: Corpus, vectors: WordVectors | None
    ) -> None:
        self.features, self.corpus, self.vectors, self.seed = features, corpus, vectors, config.seed
        self.classifier, spans = _classifier(config), config.model.options.get("spans")
        self.card = ModelCard(
            kind=config.model.name,
            runtime="sklearn",
            labels=corpus.labels,
            finds_spans=spans is not None,
            shifted=corpus.shifted,
            trained_on=provenance(corpus),
            settings=spans or {},
            temperature=0.05,  # its span scores rank spans, and are no log-probabilities
            language=corpus.language,
        )

    def fit(self, folder: Path, loggers: Sequence[Logger]) -> Outcome:
        started, corpus = time.monotonic(), self.corpus
        posts, options = Posts.cut(corpus.train.text), self.features.options
        vectors, word2vec = self.vectors, options.pop("word2vec", None)
        if word2vec and not vectors:
            vectors = train_word2vec(posts, **{"seed": self.seed} | word2vec)
        featuriser = BagFeaturiser.fit(posts, vectors, **options)
        numbers = label_numbers(corpus.train.sentiment, corpus.labels)
        try:
            self.classifier.fit(featuriser(posts).matrix, numbers)
        except ValueError as error:
            raise InputError(f"{self.card.kind} can't be fitted: {error}") from error
        self.model = BaselineModel(self.card, featuriser, self.classifier)
        train_seconds = time.monotonic() - started

        predictor = Predictor([self.model])
        validation, test = (
            predictions_for(predictor, rows) if len(rows) else None
            for rows in (corpus.validation, corpus.test)
        )
        return Outcome(validation, test, train_seconds, json_files=self._words())

    def save(self, folder: Path) -> None:
        self.model.save(folder / "model")

    def _words(self) -> dict[str, Any]:
        weights, terms = self.model.term_weights(), self.model.featuriser.terms
        if weights is None:
            return {}
        strongest = {
            label: [[terms[at], round(row[at], 4)] for at in (-row).argsort()[:_STRONGEST_WORDS]]
            for label, row in zip(self.card.labels, weights, strict=True)
        }
        return {"strongest_words.json": strongest}
