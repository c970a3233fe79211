import numpy as np
import pytest
from scipy import sparse
from sklearn.neighbors import KNeighborsClassifier

import tse
from tests.helpers import write_obvious
from tse.baselines.checks import check_classifier
from tse.baselines.classifiers import CLASSIFIERS
from tse.errors import InputError

FEATURES = np.random.default_rng(0).random((60, 4))
LABELS = FEATURES[:, :3].argmax(1)
TREES = {"max_depth": 3, "max_features": 1.0, "min_samples_leaf": 1, "n_estimators": 2}


def fitted(kind, matrix=FEATURES):
    return CLASSIFIERS[kind](**TREES if kind == "adaboost" else {}).fit(matrix, LABELS)


@pytest.mark.parametrize("matrix", [FEATURES, sparse.csr_matrix(FEATURES)])
@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_a_sound_classifier_passes_only_for_its_own_labels(kind, matrix):
    check_classifier(classifier := fitted(kind, matrix), features=4, labels=3)
    with pytest.raises(ValueError, match="labels that the model lacks"):
        check_classifier(classifier, features=4, labels=2)


@pytest.mark.parametrize(
    ("array", "value"),
    [
        ("children_left", 10**6),
        ("children_left", 0),  # a loop
        ("children_right", -1),
        ("feature", 4),
        ("feature", -2),
    ],
)
def test_a_tree_that_points_outside_itself(array, value):
    classifier = fitted("adaboost")
    getattr(classifier.estimators_[-1].tree_, array)[0] = value
    with pytest.raises(ValueError, match="a tree"):
        check_classifier(classifier, features=4, labels=3)


@pytest.mark.parametrize(
    "change",
    [
        lambda svm: svm._n_support.__iadd__(np.int32(1000)),
        lambda svm: svm.support_vectors_.indices.fill(10**6),
        lambda svm: svm.support_vectors_.indptr.__setitem__(1, 10**6),
        lambda svm: setattr(svm, "_dual_coef_", svm._dual_coef_[:, :2]),
        lambda svm: setattr(svm, "_dual_coef_", sparse.csr_matrix(svm._dual_coef_.shape)),
        lambda svm: setattr(svm, "_intercept_", svm._intercept_[:1]),
        lambda svm: setattr(svm, "kernel", "precomputed"),
        lambda svm: setattr(svm, "predict", np.exp),
    ],
)
def test_support_vectors_that_do_not_fit(change):
    change(svm := fitted("svm", sparse.csr_matrix(FEATURES)))
    with pytest.raises(ValueError, match=r"damaged|ind"):
        check_classifier(svm, features=4, labels=3)


def test_an_unchecked_estimator_cannot_hide_in_a_known_one():
    classifier = fitted("logistic_regression")
    classifier.estimators_[0] = KNeighborsClassifier()
    with pytest.raises(ValueError, match="a KNeighborsClassifier inside"):
        check_classifier(classifier, features=4, labels=3)


def test_a_model_is_checked_as_it_loads_whatever_its_checksums(train, tmp_path):
    folder = train("model=adaboost", "model.n_estimators=2", write_obvious(tmp_path / "a.csv"))
    model = tse.load(folder).models[0]
    model.classifier.estimators_[0].tree_.children_left[0] = 10**6
    model.save(tmp_path / "forged")
    with pytest.raises(InputError, match="branches lead nowhere"):
        tse.load(tmp_path / "forged")
