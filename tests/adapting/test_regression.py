import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from tse.adapting.regression import fit_regression
from tse.inputs.terms import SparseMatrix, Terms
from tse.text.posts import Posts


@pytest.mark.parametrize("seed", range(3))
def test_the_weights_are_those_that_scikit_learn_finds(seed):
    random = np.random.default_rng(seed)
    dense, labels, row_weights = random.normal(size=(80, 4)), np.arange(80) % 3, random.random(80)
    places = random.integers(80, size=200), random.integers(30, size=200)
    sparse = SparseMatrix(*places, random.normal(size=200), (80, 30))
    whole = np.zeros(sparse.shape)
    np.add.at(whole, places, sparse.values)

    found = fit_regression(dense, sparse, np.zeros((80, 3)), labels, row_weights)
    oracle = LogisticRegression(fit_intercept=False, tol=1e-8)
    oracle.fit(np.c_[dense, whole], labels, row_weights)
    np.testing.assert_allclose(np.vstack(found), oracle.coef_.T, atol=0.01)


def test_logits_that_are_right_already_are_left_alone():
    labels, none = np.arange(30) % 3, np.zeros(0, int)
    dense = np.random.default_rng(0).normal(size=(30, 4))
    sparse = SparseMatrix(none, none, none, (30, 0))
    weights, _ = fit_regression(dense, sparse, 15 * np.eye(3)[labels], labels, np.ones(30))
    assert abs(weights).max() < 1e-3


def test_tfidf_is_scikit_learns_for_words_and_recurring_pairs():
    texts = ["Lost my bag", "my bag is late", "", "late lost", "bag late"]
    posts = Posts.cut(texts)
    terms = Terms.fit(posts)
    oracle = TfidfVectorizer(ngram_range=(1, 2), vocabulary=[*terms.words, "my bag"]).fit(texts)
    others = ["late my", "bag", "unknown", "is MY BAG lost"]
    found = terms.tfidf(Posts.cut(others)) @ np.eye(len(terms.idf))
    np.testing.assert_allclose(found, oracle.transform(others).toarray())
