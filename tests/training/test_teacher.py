import json

import numpy as np
import pytest

import tse
from tests.helpers import SMALL, sample, span_tables, write_obvious
from tse import cli
from tse.text.jaccard import jaccard
from tse.training.config import Data
from tse.training.data.corpus import load_corpus
from tse.training.data.training_set import labelled_set
from tse.training.distil.augment import augmented
from tse.training.distil.teacher import taught_set


def test_targets_mix_the_label_with_the_ensembles_probabilities(crf_run, roberta_run, tmp_path):
    corpus = load_corpus()
    held_out = corpus.validation.text.iloc[0].upper()
    (tmp_path / "tweets.txt").write_text(f"{held_out}\n\nwhat a lovely day\n", encoding="utf-8")
    labelled = labelled_set(corpus.train, corpus.labels)
    teachers = [str(crf_run), str(roberta_run)]
    options = {"tweets": str(tmp_path / "tweets.txt"), "limit": None, "augment": 0, "share": 0.25}
    taught = taught_set(labelled, corpus, "cpu", models=teachers, **options)
    assert taught.windows.texts[600:] == ["what a lovely day"]

    rows = np.array([np.flatnonzero(labelled.windows.lengths == 4)[0], 600])
    ensemble = tse.load(*teachers).ensemble
    for row, share in zip(rows[:, None], (0.25, 1), strict=True):
        [(_, logits)] = ensemble.run(taught.windows.take(row))
        labels = ensemble.label_probabilities(logits)[0]
        weights = labels.clip(0.05) / labels.clip(0.05).sum()
        spans = [w * ensemble.span_probabilities(logits, [n])[0] for n, w in enumerate(weights)]
        found, truth = taught.targets.take(row), labelled.targets.take(rows[:1])
        for mixed, theirs, true in (
            (found.labels[0, 0], labels, truth.labels[0, 0]),
            (span_tables(found.spans, 4)[0], np.array(spans), span_tables(truth.spans, 4)[0]),
        ):
            # Teachers may run in bf16.
            np.testing.assert_allclose(mixed, share * theirs + (1 - share) * true, atol=0.01)


def test_a_teacher_labels_as_many_posts_as_its_limit_and_only_the_heads_it_has(
    crf_run, roberta_run, tmp_path
):
    (tmp_path / "tweets.txt").write_text("what a day\nlate again\nso so\n", encoding="utf-8")
    other = write_obvious(tmp_path / "other.csv").partition("=")[2]
    corpus = load_corpus(Data(sources=[{"name": "a"}, {"name": "b", "path": other}]))
    labelled, runs = (
        labelled_set(corpus.train, corpus.labels, heads=2),
        [str(crf_run), str(roberta_run)],
    )
    options = {"tweets": str(tmp_path / "tweets.txt"), "limit": [2, 1], "augment": 0, "share": 0.5}
    taught = taught_set(labelled, corpus, "cpu", models=runs, **options)
    assert taught.windows.texts[-2:] == ["what a day", "late again"]
    last_labelled, by_both, by_one = 2 * taught.targets.labels[-3:]
    np.testing.assert_allclose(
        by_both[0], tse.load(*runs).answer(["what a day"]).probabilities[0], atol=0.01
    )
    np.testing.assert_allclose(
        by_one[0], tse.load(crf_run).answer(["late again"]).probabilities[0], atol=0.01
    )
    assert (by_both[1].tolist(), last_labelled[1].tolist()) == ([0, 0, 0], [0, 0, 1])


def test_with_no_share_the_labelled_rows_keep_their_own_targets(crf_run):
    corpus = load_corpus(Data())
    labelled = labelled_set(corpus.train, corpus.labels)
    options = {"tweets": None, "limit": None, "augment": 20, "share": 0}
    taught = taught_set(labelled, corpus, "cpu", models=str(crf_run), **options).targets.labels
    np.testing.assert_array_equal(taught[:600], labelled.targets.labels)
    assert len(taught) > 600
    np.testing.assert_allclose(taught[600:].sum((1, 2)), 1, atol=1e-5)


def test_made_up_posts_are_new_repeatable_and_drawn_by_weight():
    texts = list(sample().text[:200])
    made = augmented(texts, np.ones(200), texts[:5], 400)
    assert made == augmented(texts, np.ones(200), texts[:5], 400)
    assert len(set(made) - set(texts)) == len(made) > 250
    lopsided = augmented([*texts, "zebra " * 9], np.append(np.ones(200), 0), texts[:5], 400)
    assert not any("zebra" in text for text in lopsided)


def test_a_student_learns_spans_from_its_teacher_alone(train, crf_run, tmp_path):
    texts = sample().text
    sample().drop(columns="selected_text").to_csv(tmp_path / "labels.csv", index=False)
    options = f"data.train={tmp_path / 'labels.csv'}", "trainer.max_epochs=6", "optimizer.lr=0.02"
    student, teacher = (
        tse.load(train(*SMALL, *options, f"teacher.models=[{crf_run}]")),
        tse.load(crf_run),
    )
    learned, taught = (
        [p.span for p in each.predict(texts, "negative")] for each in (student, teacher)
    )
    by_whole_text = np.mean(list(map(jaccard, texts, taught)))
    assert np.mean(list(map(jaccard, learned, taught))) > by_whole_text + 0.1


@pytest.mark.parametrize("key", ["teacher.models", "init"])
def test_a_model_that_saw_the_validation_rows_is_refused(train, crf_run, key):
    with pytest.raises(SystemExit, match="was trained on this run's validation tweets"):
        train(*SMALL, "data.fold=1", f"{key}={crf_run}")


def test_a_teacher_that_saw_an_excluded_file_is_refused(train, crf_run, tmp_path):
    load_corpus().train[["text"]][:50].to_csv(path := tmp_path / "seen.csv", index=False)
    with pytest.raises(SystemExit, match=r"posts of .*seen\.csv, which is excluded"):
        train(*SMALL, f"data.exclude=[{path}]", f"teacher.models={crf_run}")


def test_the_refusal_follows_tweets_through_other_splits_and_students(train, crf_run, tmp_path):
    student = train(
        *SMALL,
        write_obvious(tmp_path / "a.csv"),
        f"teacher.models=[{crf_run}]",
    )
    with pytest.raises(SystemExit, match="was trained on this run's"):
        train(*SMALL, "experiment=study", f"teacher.models=[{student}]")


def test_a_transformer_can_give_a_student_its_vectors(train, roberta_run):
    folder = train(
        "model=conv_span", f"model.vectors={roberta_run}", f"teacher.models={roberta_run}"
    )
    model = tse.load(folder).models[0]
    assert "love" in model.featuriser.lexicon.words
    assert model.network.embedding.vectors[1:].std().item() == pytest.approx(0.5, abs=0.05)


def test_students_of_each_folds_own_teacher_are_pooled(train, capsys):
    students = [
        train(*SMALL, fold, f"teacher.models=[{train('model=heaviest_words', fold)}]")
        for fold in ("data.fold=0", "data.fold=1")
    ]
    capsys.readouterr()
    cli.main(["cv", *map(str, students), "--json"])
    assert [each["folds"] for each in json.loads(capsys.readouterr().out)] == [[0, 1]]
