import json

import numpy as np
import pytest

import tse
from tests.helpers import SMALL, write_obvious
from tse import cli
from tse.training.data.corpus import load_corpus
from tse.training.data.training_set import LabelledTweets
from tse.training.distil.teacher import TaughtTweets


def test_targets_mix_the_label_with_the_ensembles_probabilities(crf_run, roberta_run, tmp_path):
    corpus = load_corpus()
    held_out = corpus.validation.text.iloc[0].upper()
    (tmp_path / "tweets.txt").write_text(f"{held_out}\n\nwhat a lovely day\n", encoding="utf-8")
    labelled = LabelledTweets(corpus.train, corpus.labels, shifted=False)
    teachers = [str(crf_run), str(roberta_run)]
    options = {"tweets": str(tmp_path / "tweets.txt"), "limit": None, "share": 0.25}
    taught = TaughtTweets(labelled, corpus, "cpu", models=teachers, **options)
    assert [tweet.text for tweet in taught.tweets[600:]] == ["what a lovely day"]

    row = next(row for row, tweet in enumerate(labelled.tweets) if len(tweet) == 4)
    targets, truth = taught.targets(np.array([row, 600])), labelled.targets(np.array([row]))
    ensemble = tse.load(*teachers)
    reading = ensemble.read([labelled.tweets[row].text, "what a lovely day"])
    labels, spans = ensemble.distributions(
        ensemble.logits(reading.batch(np.arange(2))), targets.explained
    )
    for mixed, theirs, true in (
        (targets.labels, labels, truth.labels),
        (targets.spans, spans, truth.spans),
    ):
        # Teachers may run in bf16.
        np.testing.assert_allclose(mixed[0], 0.25 * theirs[0] + 0.75 * true[0], atol=0.01)
        np.testing.assert_allclose(mixed[1], theirs[1], atol=0.01)


def test_a_student_learns_spans_from_its_teacher_alone(train, crf_run, tmp_path):
    data = write_obvious(tmp_path / "mine.csv")
    folder = train(*SMALL, data, f"teacher.models=[{crf_run}]")
    assert tse.load(folder).predict("So cooooool")[0].span


@pytest.mark.parametrize("key", ["teacher.models", "init"])
def test_a_model_that_saw_the_validation_rows_is_refused(train, crf_run, key):
    with pytest.raises(SystemExit, match="was trained on this run's validation tweets"):
        train(*SMALL, "data.fold=1", f"{key}={crf_run}")


def test_the_refusal_follows_tweets_through_other_splits_and_students(train, crf_run, tmp_path):
    student = train(*SMALL, write_obvious(tmp_path / "a.csv"), f"teacher.models=[{crf_run}]")
    with pytest.raises(SystemExit, match="was trained on this run's"):
        train(*SMALL, "experiment=study", f"teacher.models=[{student}]")


def test_a_transformer_can_give_a_student_its_vectors(train, roberta_run):
    folder = train("model=compact", f"model.vectors={roberta_run}", f"teacher.models={roberta_run}")
    model = tse.load(folder).models[0]
    assert "love" in model.featuriser.vocabulary
    assert model.network.embedding.vectors[1:].std().item() == pytest.approx(0.5, abs=0.05)


def test_students_of_each_folds_own_teacher_are_pooled(train, capsys):
    students = [
        train(*SMALL, fold, f"teacher.models=[{train('model=heaviest_words', fold)}]")
        for fold in ("data.fold=0", "data.fold=1")
    ]
    capsys.readouterr()
    cli.main(["cv", *map(str, students), "--json"])
    assert [each["folds"] for each in json.loads(capsys.readouterr().out)] == [[0, 1]]
