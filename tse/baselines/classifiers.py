"""The classifiers that `model=` can name, built from the options in their YAML files."""

from collections.abc import Callable
from functools import partial
from typing import Any

from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier


def _adaboost(*, max_depth: int, max_features: float, min_samples_leaf: int, **options: Any) -> Any:
    tree = DecisionTreeClassifier(
        max_depth=max_depth, max_features=max_features, min_samples_leaf=min_samples_leaf
    )
    return AdaBoostClassifier(tree, **options)


def _logistic(**options: Any) -> Any:
    if LogisticRegression().get_params().get("penalty") == "l2":  # before scikit-learn 1.8
        options["penalty"] = "l1" if options.pop("l1_ratio", 0) else "l2"
    # Of the solvers with an L1 penalty, the multinomial one barely converges on word counts.
    return OneVsRestClassifier(LogisticRegression(solver="liblinear", **options))


CLASSIFIERS: dict[str, Callable[..., Any]] = {
    # With no smoothing at all, a post with words unseen under every label would score NaN.
    "naive_bayes": partial(MultinomialNB, force_alpha=False),
    "logistic_regression": _logistic,
    "adaboost": _adaboost,
    "svm": SVC,
    "svm_sgd": SGDClassifier,
    # The span baselines take their labels from a logistic regression.
    "whole_tweet": _logistic,
    "heaviest_words": _logistic,
}
