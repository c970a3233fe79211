import json
import re

import pandas as pd
import pytest

import tse
from tests.helpers import SMALL, TRAIN, corpus_of, metrics_of, read_csv, run, sample, write_obvious


def history_of(folder):
    return json.loads((folder / "history.json").read_text())


def test_the_headline_command_names_its_stand_ins(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    printed = run([*TRAIN, "model=bilstm_crf", "trainer.gpus=1"], cwd=tmp_path)
    (folder,) = (tmp_path / "outputs").iterdir()
    files = {"config.yaml", "metrics.json", "predictions.csv", "model", "checkpoints"}
    assert files <= {path.name for path in folder.iterdir()}
    assert {path.name for path in (folder / "checkpoints").iterdir()} == {"best.ckpt", "last.ckpt"}
    results = metrics_of(folder)
    used = [results[name] for name in ("data", "vectors", "device", "precision")]
    assert used == ["sample", None, "cpu", "32-true"]
    assert results["val/jaccard"] > 0.7  # the whole tweet scores about 0.55
    for said in ("No GPU", "No Kaggle data", "GloVe can't", "No W&B key", "wandb sync outputs"):
        assert said in printed
    assert "warn" not in printed.lower()
    assert "negative 250, neutral 250, positive 250" in printed
    # Into a pipe, progress is a line for each epoch and no bar.
    assert len(re.findall(r"^Epoch \d+/30, step .*val/jaccard 0\.\d+", printed, re.M)) == len(
        history_of(folder)
    )
    assert "it/s" not in printed


@pytest.mark.parametrize("keep", ["best", "last"])
def test_the_saved_weights_are_those_of_the_chosen_epoch(train, crf_run, keep):
    # A trained model is left almost alone for an epoch, and then ruined by a huge rate.
    ruin = ["scheduler._target_=torch.optim.lr_scheduler.ExponentialLR", "scheduler.gamma=1e6"]
    recipe = [f"init={crf_run}", "optimizer.lr=1e-5", "trainer.max_epochs=2"]
    folder = train(*ruin, *recipe, f"callbacks.keep={keep}")
    best, last = (record["val/jaccard"] for record in history_of(folder))
    assert best > last + 0.05
    assert metrics_of(folder)["val/jaccard"] == pytest.approx(best if keep == "best" else last)


@pytest.mark.parametrize("model", [SMALL, ["model=naive_bayes"]])
def test_a_final_model_trains_on_every_row(train, capsys, model):
    folder = train(*model, "data.fold=all")
    assert "on 750 tweets" in capsys.readouterr().out
    assert metrics_of(folder)["fold"] == "all"
    assert not any(name.startswith("val/") for name in metrics_of(folder))
    assert not (folder / "predictions.csv").exists()
    assert tse.load(folder).predict("So cooooool")[0].label
    assert model != SMALL or [record["step"] for record in history_of(folder)] == [12]


def test_a_validation_file_is_scored_whole_and_never_trained_on(train, tmp_path, capsys):
    sample()[:40].to_csv(val := tmp_path / "val.csv", index=False)
    folder = train(*SMALL, f"data.val={val}")
    assert "on 710 tweets" in capsys.readouterr().out
    assert list(read_csv(folder / "predictions.csv").text) == list(sample().text[:40])
    assert (metrics_of(folder)["fold"], metrics_of(folder)["val"]) == (None, str(val))


def test_test_posts_that_were_trained_on_are_left_out_and_counted(train, tmp_path, capsys):
    data = write_obvious(tmp_path / "a.csv")
    results = metrics_of(train("model=naive_bayes", data, data.replace("train=", "test=", 1)))
    assert "144 of the 180 posts" in capsys.readouterr().out
    assert results["test_posts_left_out"] == 144


def test_fit_trains_on_a_frame_and_leaves_a_run_that_resumes(train, tmp_path):
    frame = sample().rename(columns={"text": "body", "sentiment": "mood"})
    names = {"text_column": "body", "label_column": "mood", "output": tmp_path}
    brief = [*SMALL, "trainer.max_epochs=1", "trainer.gpus=0"]
    model = tse.fit(frame[100:], *brief, val=frame[:100], **names)
    assert (model.labels, model.finds_spans) == (["negative", "neutral", "positive"], True)
    scored = read_csv(tmp_path / "predictions.csv")
    assert list(scored.selected_text) == list(frame.selected_text[:100])
    assert [each.label for each in model.predict(frame.body[:100])] == list(scored.label)
    train(f"resume={tmp_path}", "trainer.max_epochs=2")
    assert len(history_of(tmp_path)) == 2


def test_fit_keeps_offsets_and_leaves_nothing_after_a_mistake(tmp_path):
    frame = pd.DataFrame({"text": [f"good {n} good" for n in range(9)], "span": [[7, 11]] * 9})
    frame["label"] = ["a", "b", "c"] * 3
    with pytest.raises(tse.errors.InputError, match=r"no setting model\.size"):
        tse.fit(frame, "+model.size=1", output=tmp_path)
    assert not list(tmp_path.iterdir())
    tse.fit(frame, "data.fold=all", model="naive_bayes", output=tmp_path)
    copied = corpus_of(train=str(tmp_path / "examples" / "train.jsonl"), fold="all").train
    assert list(copied.span_start) == [7] * 9


def test_the_seed_decides_the_weights(train):
    runs = [train(*SMALL, f"seed={seed}") for seed in (1, 1, 2)]
    weights = [(folder / "model" / "weights.safetensors").read_bytes() for folder in runs]
    assert weights[0] == weights[1] != weights[2]


@pytest.mark.parametrize("labels", [["no", "yes"], ["1", "2", "3", "4", "5"]])
def test_own_data_without_spans(train, tmp_path, labels):
    table = sample()[["text"]].assign(label=labels * (750 // len(labels)))
    table.to_csv(mine := tmp_path / "mine.csv", index=False)
    folder = train(*SMALL, f"data.train={mine}", f"data.test={mine}")
    assert "test/accuracy" in metrics_of(folder)
    assert "val/jaccard" not in metrics_of(folder)
    found = tse.load(folder).predict("So cooooool")[0]
    assert (list(found.probabilities), found.span) == (labels, "")


def test_smoothing_reaches_the_loss(train):
    def loss(share):
        folder = train(*SMALL, "trainer.max_epochs=2", f"loss.span_smoothing={share}")
        return history_of(folder)[-1]["train/loss"]

    assert loss(1) > loss(0)


def test_early_stopping_holds_after_resuming(train):
    folder = train(*SMALL, "optimizer.lr=0", "callbacks.patience=1", "trainer.max_epochs=9")
    train(f"resume={folder}")
    assert len(history_of(folder)) == 2


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("model=lstm", "no model named 'lstm'. Try: .*bilstm_crf"),
        ("model.vectors=absent.txt", "absent.txt"),
        ("data.train=absent.csv", "absent.csv"),
        ("optimizer.lr=1e30", "diverged"),
        ("model.dropout=1.5", "dropout probability"),
        ("callbacks.monitor=val/jacard", "isn't one of val/jaccard"),
        ("resume=absent", "resume=absent is not a run"),
    ],
)
def test_mistakes_end_in_one_message(train, override, message):
    with pytest.raises(SystemExit, match=message):
        train(override)


def test_a_backbone_that_cannot_be_fetched_is_named(train):
    with pytest.raises(SystemExit, match=r"Can't load model\.backbone=no/such"):
        train("model=roberta_span", "model.backbone=no/such")


def test_columns_may_be_named_by_position(train, tmp_path):
    sample()[["sentiment", "text"]].to_csv(mine := tmp_path / "mine.csv", index=False, header=False)
    folder = train(
        "model=naive_bayes", f"data.train={mine}", "data.text_column=2", "data.label_column=1"
    )
    assert len(read_csv(folder / "predictions.csv")) == 150


def test_a_run_is_never_overwritten(train, crf_run):
    with pytest.raises(SystemExit, match="already holds a run"):
        train(*SMALL, folder=crf_run)


def test_nor_is_anything_else_in_its_folder(train, tmp_path):
    (tmp_path / "model").mkdir()
    with pytest.raises(SystemExit, match=r"would replace .*model"):
        train(*SMALL, folder=tmp_path)


def test_the_default_crf_learns_the_competition(train, kaggle_folder):
    folder = train("model.vectors=null", "model.hidden_size=48", f"data.dir={kaggle_folder}")
    assert metrics_of(folder)["val/jaccard"] > 0.67  # the whole tweet scores 0.59
