import random

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

import tse
from tests.helpers import metrics_of, read_csv, sample, write_obvious
from tse.baselines.classifiers import CLASSIFIERS
from tse.baselines.features import BagFeaturiser
from tse.inputs.vectors import WordVectors
from tse.text.posts import Posts

TWEETS = Posts.cut(sample().text)
KNOWN, NEW = Posts.cut(sample().text[:500]), Posts.cut(sample().text[500:])
NOISE = ["bus", "car", "van", "tram", "ship", "boat", "bike", "cab", "jet", "cart", "raft", "sled"]
PAIRS = [
    ("naive_bayes", "onehot"),
    ("logistic_regression", "glove"),
    ("adaboost", "word2vec"),
    ("svm", "tfidf"),
    ("svm_sgd", "glove_tfidf"),
    ("whole_tweet", "tfidf"),
    ("heaviest_words", "onehot"),
]


@pytest.mark.parametrize(
    ("weighting", "peer"), [("counts", CountVectorizer), ("tfidf", TfidfVectorizer)]
)
def test_term_features_equal_scikit_learns(weighting, peer):
    ours = BagFeaturiser.fit(KNOWN, None, weighting=weighting, min_df=2, max_df=0.2)
    theirs = peer(analyzer=ours.terms_of, min_df=2, max_df=0.2).fit(KNOWN)
    expected = theirs.transform(NEW).toarray()
    np.testing.assert_allclose(ours(NEW).matrix.toarray(), expected, atol=1e-6)


def test_stemming_joins_forms_of_a_word():
    tweets = Posts.cut(["Loved loving loves"])
    assert BagFeaturiser.fit(tweets, None, weighting="counts", stem=True).terms == ["love"]


def test_vectors_are_averaged_over_known_words():
    features = BagFeaturiser.fit(
        TWEETS, WordVectors("test", ["love", "hate"], np.eye(2, dtype="f"))
    )
    texts = ["love", "hate", "love zxqv hate love", "zxqv"]
    love, hate, mixed, unknown = features(Posts.cut(texts)).matrix
    np.testing.assert_allclose(mixed, (2 * love + hate) / 3, atol=1e-5)
    assert not unknown.any()


@pytest.mark.parametrize(("model", "features"), PAIRS)
def test_a_baseline_learns_and_repeats_its_score_when_reloaded(train, tmp_path, model, features):
    # One word of each post tells its label, and one label in ten is wrong, so 0.9 is the best.
    rng, telling = random.Random(0), {"negative": "hate", "neutral": "take", "positive": "love"}
    rows = [
        (
            f"I {telling[label]} {label[:3]}{rng.randrange(3)} {' '.join(rng.sample(NOISE, 3))}",
            label,
        )
        for label in [*telling] * 200
    ]
    rows[::10] = [
        (text, "neutral" if label != "neutral" else "negative") for text, label in rows[::10]
    ]
    pd.DataFrame(rows, columns=["text", "label"]).to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "vectors.txt").write_text("hate 1 0\ntake 0 1\nlove -1 0\n")
    vectors = {
        "glove": [f"model.vectors={tmp_path / 'vectors.txt'}"],
        "word2vec": ["features.word2vec.size=10", "features.word2vec.epochs=200"],
    }.get(features.removesuffix("_tfidf"), [])
    data = f"data.train={tmp_path / 'a.csv'}"
    folder = train(f"model={model}", f"features={features}", data, *vectors)

    validation = read_csv(folder / "predictions.csv")
    *found, empty = tse.load(folder, any_language=True).predict([*validation.text, " "])
    assert [each.label for each in found] == list(validation.label)
    assert (validation.label == validation.sentiment).mean() == metrics_of(folder)["val/accuracy"]
    assert metrics_of(folder)["val/accuracy"] > 0.8
    assert empty.label == ""


@pytest.mark.filterwarnings("ignore:alpha too small")
def test_naive_bayes_without_smoothing_gives_probabilities():
    classifier = CLASSIFIERS["naive_bayes"](alpha=0).fit(np.eye(2), [0, 1])
    np.testing.assert_allclose(classifier.predict_proba([[1, 1]]), [[0.5, 0.5]])


@pytest.mark.parametrize("model", ["svm", "heaviest_words"])
def test_two_labels(train, tmp_path, model):
    data = write_obvious(tmp_path / "two.csv", ["negative", "positive"])
    predictor = tse.load(train(f"model={model}", data))
    assert [each.label for each in predictor.predict(["love", "hate"])] == ["positive", "negative"]


def test_the_span_baselines(train, tmp_path):
    data, text = write_obvious(tmp_path / "three.csv"), "I love the bus"
    assert tse.load(train("model=whole_tweet", data)).predict(text)[0].span == text
    heaviest = tse.load(train("model=heaviest_words", data))
    assert [each.span for each in heaviest.predict([text] * 2, ["positive", "neutral"])] == [
        "love",
        text,
    ]


def test_a_pair_that_cannot_work_says_why_and_a_sweep_skips_it(train):
    with pytest.raises(SystemExit, match="negative values"):
        train("model=naive_bayes", "features=glove")
    sweep = train("-m", "model=naive_bayes", "features=glove,tfidf")
    assert [path.parent.name for path in sweep.glob("*/metrics.json")] == ["1"]


def test_the_logistic_regressions_l1_penalty_takes_effect():
    features = np.random.default_rng(0).normal(size=(200, 50))
    classifier = CLASSIFIERS["logistic_regression"](l1_ratio=1.0, C=0.05)
    (weights,) = classifier.fit(features, features[:, 0] > 0).estimators_[0].coef_
    assert weights[0] > 0
    assert (weights == 0).mean() > 0.9
