"""The manual's examples, run in order on the sample, a page at a time."""

import io
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT, run, sample
from tse import cli

PAGES = [ROOT / "README.md", ROOT / "tse/bundled/README.md", *sorted(ROOT.glob("docs/*.md"))]
ADDING = ROOT / "docs" / "adding-a-model.md"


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
        else:
            assert words[:3] == ["python", "-m", "tse.train"]
            brief = [f"model.backbone={backbone}"] if "model=roberta_span" in words else []
            brief += ["logger=wandb"] if page.name == "wandb.md" else []
            options, printing = words[3:], words[-2:] == ["--cfg", "job"]
            if printing:
                assert "optimizer" in run([sys.executable, *words[1:]])
                continue
            train(*options, *brief)
        assert capsys.readouterr().out or "hydra/launcher=joblib" in words, words


@pytest.mark.parametrize("page", [page for page in PAGES if page != ADDING], ids=lambda p: p.name)
def test_python_runs_and_links_lead_somewhere(page):
    for block in blocks(page, "python"):
        exec(block, {})
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_adding_a_model_takes_two_files(tmp_path):
    for folder in ("tse", "conf"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "tse/models/cnn.py").write_text(*blocks(ADDING, "python"))
    (tmp_path / "conf/model/cnn.yaml").write_text(*blocks(ADDING, "yaml"))
    training, *others = commands(ADDING)
    run([sys.executable, *training[1:], "logger=none", "trainer.max_epochs=1"], cwd=tmp_path)
    printed = [run([sys.executable, "-m", *words], cwd=tmp_path) for words in others]
    assert re.fullmatch(r"\w+ +[\d.]+  .*\[.+\].*\n", printed[-1])
