import json

import pytest
from hydra import compose, initialize_config_dir

import tse
from tests.helpers import SMALL, TRAIN, metrics_of, read_csv, run, sample
from tse.train import CONF

GROUPS = ("model", "logger", "experiment", "sweep")
CHOICES = [f"{group}={path.stem}" for group in GROUPS for path in (CONF / group).glob("*.yaml")]


@pytest.mark.parametrize("choice", sorted(CHOICES))
def test_every_configuration_composes(choice):
    with initialize_config_dir(str(CONF), version_base="1.3"):
        config = compose("config", [choice])
    assert ("features" in config) != ("optimizer" in config)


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


def test_the_saved_model_is_the_best_epochs(crf_run):
    history = json.loads((crf_run / "history.json").read_text())
    best = max(record["val/jaccard"] for record in history)
    assert len(history) == 6
    assert metrics_of(crf_run)["val/jaccard"] == pytest.approx(best)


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
        return json.loads((folder / "history.json").read_text())[-1]["train/loss"]

    assert loss(1) > loss(0)


def test_early_stopping_holds_after_resuming(train):
    folder = train(*SMALL, "optimizer.lr=0", "callbacks.patience=1", "trainer.max_epochs=9")
    train(f"resume={folder}")
    assert len(json.loads((folder / "history.json").read_text())) == 2


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("model=lstm", "no model named 'lstm'. Try: .*bilstm_crf"),
        ("model.hiden_size=3", "model.hiden_size"),
        ("model.vectors=absent.txt", "absent.txt"),
        ("data.train=absent.csv", "absent.csv"),
        ("trainer.max_epocs=1", "max_epocs"),
        ("optimizer.lr=1e30", "diverged"),
        ("optimizer.batch_size=0", "batch_size must be"),
        ("loss.span_smoothing=2", "span_smoothing must be"),
        ("trainer.cuda_graphs=off", "must be true or false"),
        ("model.dropout=1.5", "dropout probability"),
        ("callbacks.monitor=val/jacard", "isn't one of val/jaccard"),
        ("+features=tfidf", "bilstm_crf takes no features"),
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
