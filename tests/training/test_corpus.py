import pandas as pd
import pytest

from tests.helpers import corpus_of, displaced_sample, sample
from tse.datasets import SAMPLE
from tse.errors import InputError


@pytest.fixture
def write(tmp_path):
    def write(table, name="train.csv"):
        table.to_csv(tmp_path / name, index=False)
        return str(tmp_path / name)

    return write


def test_the_sample_is_varied_and_its_spans_are_exact():
    table = sample()
    assert table.text.nunique() == len(table) >= 600
    assert all(text.count(span) == 1 for text, span in table[["text", "selected_text"]].values)
    corpus = corpus_of()
    assert (corpus.source, corpus.public, corpus.shifted) == (SAMPLE, True, False)


def test_folds_are_seeded_stratified_and_disjoint():
    folds = [corpus_of(fold=fold).validation for fold in range(5)]
    assert sorted(each for fold in folds for each in fold.textID) == sorted(sample().textID)
    assert all(set(fold.sentiment.value_counts()) == {50} for fold in folds)
    assert corpus_of().validation.equals(folds[0])
    assert not corpus_of(seed=1).validation.equals(folds[0])


def test_copies_of_a_tweet_never_straddle_the_split(write):
    table = sample().iloc[[*range(100), *range(100)]]
    table.iloc[100:, 1] = "RT @you: " + table.text[100:] + " https://t.co/x"
    corpus = corpus_of(train=write(table))
    assert not set(corpus.train.textID) & set(corpus.validation.textID)


def test_a_folds_file_decides_and_must_be_complete(write):
    folds = sample()[["textID"]].assign(fold=[0] * 10 + [7] * 740)
    assert list(corpus_of(folds=write(folds, "f.csv")).validation.textID) == list(folds.textID[:10])
    with pytest.raises(InputError, match="no fold for 1 IDs, such as 's0001'"):
        corpus_of(folds=write(folds[1:], "f.csv"))
    with pytest.raises(InputError, match=r"data.fold=3 has no rows"):
        corpus_of(folds=write(folds, "f.csv"), fold=3)


def test_own_columns_any_labels_and_skipped_rows(write, caplog, monkeypatch):
    monkeypatch.setattr("tse.training.data.corpus.log.propagate", True)
    caplog.set_level("INFO", "tse")
    table = sample()[["text"]].rename(columns={"text": "Body"})
    table["Stars"] = ["1", "2", "3", " Good", "good ", "BAD"] * 125
    table.loc[3, "Stars"] = ""
    table.loc[10:19, "Body"] = " "
    corpus = corpus_of(train=write(table), text_column="body", label_column="stars")
    assert corpus.labels == ["1", "2", "3", "bad", "good"]
    assert "Skipped 1 row (line 5)" in caplog.text
    assert "Skipped 10 rows (lines 12, 13, 14, ...)" in caplog.text
    assert len(corpus.train) + len(corpus.validation) == 739


def test_labels_are_counted_and_stray_ones_named(write, caplog, monkeypatch):
    monkeypatch.setattr("tse.training.data.corpus.log.propagate", True)
    caplog.set_level("INFO", "tse")
    labels = ["negative"] * 20 + ["very negative"] * 4 + ["negatve"] * 3 + ["?"]
    corpus_of(train=write(sample()[["text"]][:28].assign(label=labels)))
    assert "? 1, negative 20, negatve 3, very negative 4." in caplog.text
    assert (
        "'negatve', in 3 rows (lines 26, 27, 28), may be a misspelling of 'negative'" in caplog.text
    )
    assert "'?', in 1 row (line 29), is too rare" in caplog.text
    assert "'very negative'" not in caplog.text


def test_a_validation_file_is_private_and_needs_the_same_labels(write):
    assert not corpus_of(val=write(sample()[:9])).public
    with pytest.raises(InputError, match=r"a label that training lacks, such as 'meh', in 9 rows"):
        corpus_of(val=write(sample()[:9].assign(sentiment="meh")))


def test_a_sheet_is_chosen_and_bad_rows_are_skipped(tmp_path):
    with pd.ExcelWriter(book := tmp_path / "a.xlsx") as writer:
        sample()[:10].to_excel(writer, sheet_name="few", index=False)
        sample()[:30].to_excel(writer, sheet_name="more", index=False)
    assert len(corpus_of(train=str(book), sheet="more", fold="all").train) == 30
    (lines := tmp_path / "a.jsonl").write_text(
        sample()[:9].to_json(orient="records", lines=True)[:-9]
    )
    with pytest.raises(InputError, match=r"data\.skip_bad_rows"):
        corpus_of(train=str(lines))
    assert len(corpus_of(train=str(lines), skip_bad_rows=True, fold="all").train) == 8


def test_mistakes_are_named(write, tmp_path):
    with pytest.raises(InputError, match=r"nowhere.train\.csv"):
        corpus_of(dir=str(tmp_path / "nowhere"))
    with pytest.raises(InputError, match=r"data\.label_column"):
        corpus_of(train=write(sample().drop(columns="sentiment")))
    table = sample()
    table.loc[4, "selected_text"] = "elsewhere"
    with pytest.raises(InputError, match=r"'elsewhere' is not in its tweet \(ID 's0005'\).*line 6"):
        corpus_of(train=write(table))


def test_own_files_in_the_data_folder_are_neither_public_nor_shifted(write, tmp_path):
    write(sample().assign(text=lambda table: "  " + table.text))
    corpus = corpus_of(dir=str(tmp_path))
    assert (corpus.public, corpus.shifted) == (False, False)


def test_the_shift_belongs_to_the_data_folder(write, tmp_path):
    path = write(displaced_sample())
    assert corpus_of(dir=str(tmp_path)).shifted
    assert not corpus_of(train=path).shifted


def test_resplitting_pools_the_test_file(write):
    files = {"train": write(sample()[:500]), "test": write(sample()[500:], "test.csv")}
    corpus = corpus_of(**files, resplit=True)
    parts = corpus.train, corpus.validation, corpus.test
    assert list(map(len, parts)) == [480, 120, 150]
    assert len({line for part in parts for line in part.index}) == 750


def test_the_competition_is_recognised(kaggle_folder):
    corpus = corpus_of(dir=str(kaggle_folder))
    assert (corpus.public, corpus.shifted, len(corpus.test)) == (True, True, 3534)
