"""Checking a classifier that came from a file, before scikit-learn runs it.

Its compiled code follows a tree's indices and a support vector's without looking, so a damaged or
forged one could make it read or write anywhere in memory.
"""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.tree._tree import TREE_LEAF, Tree

_PARTS = {AdaBoostClassifier: DecisionTreeClassifier, OneVsRestClassifier: LogisticRegression}
_KINDS = (*_PARTS, MultinomialNB, SGDClassifier, SVC)


def check_classifier(classifier: Any, features: int, labels: int) -> None:
    """Raises ValueError unless it is of a kind that tse trains, and its arrays fit together."""
    _require(type(classifier) in _KINDS, f"a {type(classifier).__name__}, which tse doesn't train")
    _check_attributes(classifier)
    _require(np.isin(classifier.classes_, range(labels)).all(), "labels that the model lacks")
    if type(classifier) is SVC:
        _check_support_vectors(classifier, features)
    for part in classifier.estimators_ if type(classifier) in _PARTS else ():
        _require(type(part) is _PARTS[type(classifier)], f"a {type(part).__name__} inside")
        _check_attributes(part)
        if type(part) is DecisionTreeClassifier:
            _check_tree(part.tree_, features)


def _check_attributes(estimator: Any) -> None:
    for name, value in vars(estimator).items():
        replaces_method = callable(getattr(type(estimator), name, None))
        _require(not replaces_method and name != "_impl", f"a value in the place of {name}")
        if sparse.issparse(value):
            value.check_format(full_check=True)


def _check_tree(tree: Any, features: int) -> None:
    _require(
        type(tree) is Tree and 0 < tree.node_count == tree.capacity, "a tree of the wrong size"
    )
    forks = np.flatnonzero(tree.children_left != TREE_LEAF)
    # A child comes after its parent, so every path ends.
    for children in (tree.children_left[forks], tree.children_right[forks]):
        is_sound = (forks < children) & (children < tree.node_count)
        _require(is_sound.all(), "a tree whose branches lead nowhere")
    is_known = (tree.feature[forks] >= 0) & (tree.feature[forks] < features)
    _require(is_known.all(), "a tree that asks for features that the model lacks")


def _check_support_vectors(svm: Any, features: int) -> None:
    _require(svm.kernel in ("linear", "poly", "rbf", "sigmoid"), f"the kernel {svm.kernel!r}")
    classes, vectors = len(svm.classes_), svm.support_vectors_.shape[0]
    pairs = classes * (classes - 1) // 2
    counts, weights = svm._n_support, svm._dual_coef_
    fits = [
        svm.support_vectors_.shape == (vectors, features),
        svm.support_.shape == (vectors,),
        counts.shape == (classes,) and counts.min() >= 0 and counts.sum(dtype=np.int64) == vectors,
        weights.shape == (classes - 1, vectors),
        # libsvm takes a sparse matrix's values for the dense one's.
        np.size(weights.data if sparse.issparse(weights) else weights) == (classes - 1) * vectors,
        svm._intercept_.shape == (pairs,),
        svm._probA.shape == svm._probB.shape in ((0,), (pairs,)),
        svm._probA.size or not hasattr(svm, "predict_proba"),
    ]
    _require(all(fits), "support vectors that don't match their weights")


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(f"its classifier is damaged: it has {fault}.")
