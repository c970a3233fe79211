"""A fitted classifier as a model that `Predictor` can run, and its files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import skops.io
from sklearn.linear_model import SGDClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from threadpoolctl import ThreadpoolController

from tse.arrays import Floats
from tse.baselines.checks import check_classifier
from tse.baselines.features import BagFeaturiser
from tse.files import atomic_write
from tse.inference.card import ModelCard
from tse.inference.model import Logits
from tse.text.labels import NEUTRAL

_FILE = "classifier.skops"
# Beyond scikit-learn's estimators, which skops trusts itself. Any other type is refused.
_TRUSTED = ["scipy.sparse._csr.csr_matrix", "sklearn.tree._tree.Tree"]
_UNSEEN_LABEL = -1e9
_THREADS = ThreadpoolController()


@dataclass
class BaselineModel:
    card: ModelCard
    featuriser: BagFeaturiser
    classifier: Any
    uses_every_core: bool = True

    def logits(self, batch: dict[str, Any]) -> Logits:
        spans = self._span_logits(batch) if self.card.finds_spans else None
        with _THREADS.limit(limits=None if self.uses_every_core else 1):
            return Logits(self._label_logits(batch["matrix"]), spans)

    def use_one_core(self) -> None:
        self.uses_every_core = False

    def _label_logits(self, matrix: Any) -> Floats:
        if hasattr(self.classifier, "predict_proba"):
            scores = np.log(self.classifier.predict_proba(matrix).clip(1e-30))
        else:
            # An SVM has margins only: they rank the labels, but are no calibrated probabilities.
            scores = self.classifier.decision_function(matrix)
            scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        logits = np.full((len(scores), len(self.card.labels)), _UNSEEN_LABEL)
        logits[:, self.classifier.classes_] = scores
        return logits

    def _span_logits(self, batch: dict[str, Any]) -> Floats:
        first, last = np.ogrid[: batch["terms"].shape[1], : batch["terms"].shape[1]]
        final = batch["lengths"][:, None, None, None] - 1
        whole = np.where((first == 0) & (last == final), 0, -np.inf)
        table = np.repeat(whole, len(self.card.labels), axis=1)
        weights = self.term_weights()
        if self.card.kind == "whole_tweet" or weights is None:
            return table
        # A span's score is its words' total weight for the label, less a charge for each word.
        gains = np.where(batch["terms"] >= 0, weights[:, batch["terms"]], 0).swapaxes(0, 1)
        gains = gains - self.card.settings["word_cost"]
        through = gains.cumsum(-1)
        totals = through[..., None, :] - (through - gains)[..., :, None]
        feels = np.array(self.card.labels) != NEUTRAL
        table[:, feels] = np.where((first <= last) & (last <= final), totals, -np.inf)[:, feels]
        return table

    def term_weights(self) -> Floats | None:
        """How much each term speaks for each label [L, terms], if the classifier is linear."""
        match self.classifier:
            case _ if not self.featuriser.terms:
                return None
            case MultinomialNB():
                weights = self.classifier.feature_log_prob_
            case SGDClassifier():
                weights = self.classifier.coef_
            case OneVsRestClassifier():
                weights = np.vstack([each.coef_ for each in self.classifier.estimators_])
            case _:
                return None
        weights = np.vstack([-weights, weights]) if len(weights) == 1 else weights
        by_label = np.zeros((len(self.card.labels), len(self.featuriser.terms)))
        by_label[self.classifier.classes_] = (weights - weights.mean(0))[:, : by_label.shape[1]]
        return by_label

    def save(self, folder: Path) -> None:
        with atomic_write(folder) as draft:
            draft.mkdir()
            self.featuriser.save(draft)
            skops.io.dump(self.classifier, draft / _FILE)
            self.card.save(draft)

    @classmethod
    def load(cls, folder: Path, card: ModelCard) -> Self:
        classifier = skops.io.load(folder / _FILE, trusted=_TRUSTED)
        featuriser = BagFeaturiser.load(folder)
        check_classifier(classifier, featuriser.width, len(card.labels))
        return cls(card, featuriser, classifier)
