"""Fitting a classical baseline on a corpus."""

import time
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
from tse.training.data.corpus import Corpus
from tse.training.leakage import provenance
from tse.training.learner import Outcome

_STRONGEST_WORDS = 25


def check_pairing(kind: str, features: dict[str, Any]) -> None:
    if kind not in CLASSIFIERS:
        raise InputError(f"{kind} takes no features: they are for {', '.join(CLASSIFIERS)}.")
    if kind == "naive_bayes" and "word2vec" in features:
        reason = "it counts words, and averaged word vectors have negative values"
    elif kind == "heaviest_words" and "weighting" not in features:
        reason = "it needs a weight for each word, and averaged word vectors have none"
    else:
        return
    raise Unworkable(
        f"{kind} can't use features={features['name']}: {reason}. Use onehot or tfidf."
    )


class BaselineLearner:
    def __init__(self, config: dict[str, Any], corpus: Corpus, vectors: WordVectors | None) -> None:
        self.config, self.corpus, self.vectors = config, corpus, vectors
        options = {key: value for key, value in config["model"].items() if key != "vectors"}
        kind, settings = options.pop("name"), options.pop("spans", None)
        self.card = ModelCard(
            kind=kind,
            runtime="sklearn",
            labels=corpus.labels,
            finds_spans=settings is not None,
            shifted=corpus.shifted,
            trained_on=provenance(corpus),
            settings=settings or {},
            temperature=0.05,  # its span scores rank spans, and are no log-probabilities
        )
        try:
            self.classifier = CLASSIFIERS[kind](**options)
        except TypeError as error:
            raise InputError(f"{kind} refuses the model.* settings: {error}") from error
        seeds = [name for name in self.classifier.get_params() if name.endswith("random_state")]
        self.classifier.set_params(**dict.fromkeys(seeds, config["seed"]))

    def fit(self, folder: Path, logger: Logger | None) -> Outcome:
        started, corpus = time.monotonic(), self.corpus
        tweets = Posts.cut(corpus.train.text)
        options = {key: value for key, value in self.config["features"].items() if key != "name"}
        vectors, word2vec = self.vectors, options.pop("word2vec", None)
        if word2vec and not vectors:
            vectors = train_word2vec(tweets, seed=self.config["seed"], **word2vec)
        featuriser = BagFeaturiser.fit(tweets, vectors, **options)
        numbers = label_numbers(corpus.train.sentiment, corpus.labels)
        try:
            self.classifier.fit(featuriser(tweets).matrix, numbers)
        except ValueError as error:
            raise InputError(f"{self.card.kind} can't be fitted: {error}") from error
        self.model = BaselineModel(self.card, featuriser, self.classifier)
        train_seconds = time.monotonic() - started

        predictor = Predictor([self.model])
        validation = predictions_for(predictor, corpus.validation)
        test = predictions_for(predictor, corpus.test) if len(corpus.test) else None
        return Outcome(validation, test, train_seconds, self._words())

    def save(self, folder: Path) -> None:
        self.model.save(folder)

    def _words(self) -> dict[str, Any]:
        weights, terms = self.model.term_weights(), self.model.featuriser.terms
        if weights is None:
            return {}
        strongest = {
            label: [[terms[at], round(row[at], 4)] for at in (-row).argsort()[:_STRONGEST_WORDS]]
            for label, row in zip(self.card.labels, weights, strict=True)
        }
        return {"strongest_words.json": strongest}
