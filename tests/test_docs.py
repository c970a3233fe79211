"""The manual's examples, run in order on the sample, a page at a time."""

import io
import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT, TRAIN, metrics_of, run, sample
from tse import cli

PAGES = [ROOT / "README.md", ROOT / "tse/bundled/README.md", *sorted(ROOT.glob("docs/*.md"))]
LABELS = ("negative", "neutral", "positive")
ADDING = ROOT / "docs" / "adding-a-model.md"
# A folder that CI has installed the built wheel into. Read now, as tests run without TSE_*.
INSTALLED = os.environ.get("TSE_TEST_WHEEL", str(ROOT))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True) for line in lines]


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = sample()
    table.assign(date="2024-05-01", brand=["a", "b"] * 375).to_csv("tweets.csv", index=False)
    table.rename(columns={"text": "body", "sentiment": "mood"}).to_csv("mine.csv", index=False)
    table[:20].drop(columns="selected_text").to_csv("test.csv", index=False)
    Path("tweets.txt").write_text("what a lovely day\nlate again\n")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if commands(page) and page != ADDING], ids=lambda p: p.name
)
def test_commands_run(page, files, train, backbone, monkeypatch, capsys):
    for words in commands(page):
        if words[0] == "cat":
            piped = io.TextIOWrapper(io.BytesIO(Path(words[1]).read_bytes()))
            monkeypatch.setattr(sys, "stdin", piped)
            words = words[3:]
        if words[0] == "tse":
            cli.main(words[1:])
            check_command(words, capsys.readouterr().out)
        else:
            assert words[:3] == ["python", "-m", "tse.train"]
            brief = [f"model.backbone={backbone}"] if "model=roberta_span" in words else []
            brief += ["logger=wandb"] if page.name == "wandb.md" else []
            options, printing = words[3:], words[-2:] == ["--cfg", "job"]
            if printing:
                assert "optimizer" in run([sys.executable, *words[1:]])
                continue
            check_training(words, train(*options, *brief), capsys.readouterr().out)


def value_of(words, *flags):
    return next((words[at + 1] for at, word in enumerate(words) if word in flags), None)


def check_command(words, printed):
    if output := value_of(words, "-o"):
        assert Path(output).stat().st_size, words
    elif value_of(words, "--output-format") == "jsonl":
        assert [json.loads(line)["label"] in LABELS for line in printed.splitlines()] == [True] * 2
    elif "--json" in words:
        assert json.loads(printed), words
    elif words[1] == "report":
        assert Path("report.html").stat().st_size, words
        Path("report.html").unlink()
    elif words[1] == "predict":
        texts = [word for word in words[2:] if " " in word]
        for text, line in zip(texts, printed.splitlines(), strict=True):
            label, confidence, marked = line.split(maxsplit=2)
            assert (label in LABELS, 0 < float(confidence) <= 1) == (True, True), line
            assert re.sub(r"[][]", "", marked) == text
    else:
        assert re.search(r"\d", printed), words


def check_training(words, usual_folder, printed):
    """Each job that the command ran has finished, and printed the score that it saved."""
    settings = dict(word.partition("=")[::2] for word in words)
    named = (settings.get(key) for key in ("resume", "hydra.run.dir", "hydra.sweep.dir"))
    folder = Path(next(filter(None, named), usual_folder))
    jobs = [each.parent for each in (*folder.glob("config.yaml"), *folder.glob("*/config.yaml"))]
    assert jobs, words
    for job in jobs:
        score = f"val/accuracy {metrics_of(job)['val/accuracy']:.4f}"
        assert score in printed or "hydra/launcher" in settings, words


@pytest.mark.parametrize("page", [page for page in PAGES if page != ADDING], ids=lambda p: p.name)
def test_python_prints_what_its_comments_say(page, files, capsys):
    for block in blocks(page, "python"):
        exec(block, {})
        printed = capsys.readouterr().out.splitlines()
        for expected in re.findall(r"^print\(.*\)  # (.*)", block, re.M):
            assert expected in printed


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_a_users_own_parts_train_and_predict_in_an_empty_folder(tmp_path):
    (module := tmp_path / "mine.py").write_text(*blocks(ADDING, "python"))
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": INSTALLED}}
    training, exporting, predicting = commands(ADDING)
    printed = run([sys.executable, *training[1:], "logger=none", "trainer.max_epochs=4"], **options)
    assert "SGD trains a CNN" in printed
    history = json.loads((tmp_path / "outputs/cnn/history.json").read_text())
    assert history[-1]["train/loss"] < history[0]["train/loss"]
    module.unlink()
    run([sys.executable, "-m", *exporting], **options)
    check_command(predicting, run([sys.executable, "-m", *predicting], **options))


def test_a_network_can_be_added_to_a_checkout(tmp_path):
    for folder in ("tse", "conf"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    [settings] = blocks(ADDING, "yaml")
    (tmp_path / "tse/models/cnn.py").write_text(*blocks(ADDING, "python"))
    (tmp_path / "conf/model/cnn.yaml").write_text(re.sub(".*_target_.*", "", settings))
    run([*TRAIN, "model=cnn", "logger=none", "trainer.max_epochs=1"], cwd=tmp_path)
    [card] = tmp_path.glob("outputs/*/model/model.json")
    assert {"kind": "cnn", "runtime": "torch"}.items() <= json.loads(card.read_text()).items()
