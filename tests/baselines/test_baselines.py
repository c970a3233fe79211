import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

import tse
from tests.helpers import metrics_of, sample, write_obvious
from tse.baselines.features import BagFeaturiser
from tse.inputs.vectors import WordVectors
from tse.text.posts import Posts
from tse.training.data.corpus import load_corpus

TWEETS = Posts.cut(sample().text)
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
    ours = BagFeaturiser.fit(TWEETS[:500], None, weighting=weighting, min_df=2, max_df=0.2)
    theirs = peer(analyzer=ours.terms_of, min_df=2, max_df=0.2).fit(TWEETS[:500])
    expected = theirs.transform(TWEETS[500:]).toarray()
    np.testing.assert_allclose(ours(TWEETS[500:]).matrix.toarray(), expected, atol=1e-6)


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
def test_a_reloaded_baseline_repeats_its_score(train, model, features):
    folder = train(f"model={model}", f"features={features}")
    validation = load_corpus().validation
    found = tse.load(folder).predict([*validation.text, ""])
    accuracy = (validation.sentiment == [each.label for each in found[:-1]]).mean()
    assert accuracy == metrics_of(folder)["val/accuracy"] > 0.36
    assert tse.load(folder).predict(" ")[0].label == ""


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
