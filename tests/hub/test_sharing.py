import shlex
import shutil
from pathlib import Path

import pytest
from huggingface_hub import ModelCard, constants

import tse
from tests.helpers import ROOT, metrics_of
from tests.test_docs import blocks
from tse.cli import main
from tse.datasets import SAMPLE
from tse.errors import InputError
from tse.loading import BUNDLED


@pytest.fixture
def push(hub, capsys):
    def push(*arguments):
        main(["push", *map(str, arguments)])
        return capsys.readouterr().out.split()[-1]

    return push


def test_a_pinned_name_keeps_giving_the_model_that_was_pushed(hub, push, crf_run, monkeypatch):
    pinned = push(crf_run, "acme/mood@v1")
    first, repo = tse.load(crf_run), hub.repos["acme/mood"]
    assert repo.private
    assert set(repo.files) == {"README.md", *(each.name for each in (crf_run / "model").iterdir())}
    page = ModelCard(repo.files["README.md"].decode())
    assert page.data.pipeline_tag == "text-classification"
    assert first.digest in page.text
    assert f"{metrics_of(crf_run)['val/jaccard']:.3f}" in page.text

    push("bundled", "acme/mood")
    assert tse.load("acme/mood").digest == tse.load().digest
    assert not [path for path in hub.requests if path.endswith(".safetensors")]
    assert tse.load("acme/mood", revision="v1").digest == first.digest
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert tse.load(pinned).predict("I love it") == first.predict("I love it")
    assert tse.load("acme/mood").digest == tse.load().digest


def test_an_adapted_model_goes_with_its_base_and_without_stray_files(hub, push):
    shutil.copytree(BUNDLED, "mine")
    main(["adapt", str(SAMPLE), "-m", "mine", "-o", "adapted"])
    Path("adapted/customers.csv").write_text("private")
    push("adapted", "acme/mood")
    assert "customers.csv" not in hub.repos["acme/mood"].files
    assert tse.load("acme/mood").predict("so late") == tse.load("adapted").predict("so late")


def test_nothing_is_published_or_retagged_unasked(hub, push, monkeypatch):
    push("bundled", "acme/open@v1", "--public")
    assert not hub.repos["acme/open"].private
    for arguments, reason in [
        (["acme/open"], "is public"),
        (["acme/open@v1", "--public"], "already exists"),
        (["open"], "such as org/name"),
    ]:
        with pytest.raises(SystemExit, match=reason):
            push("bundled", *arguments)
    monkeypatch.delenv("HF_TOKEN")
    with pytest.raises(SystemExit, match="hf auth login"):
        push("bundled", "acme/open", "--public")
    assert len(hub.repos["acme/open"].commits) == 2


@pytest.mark.parametrize("name", ["outputs/crf", "runs/crf", "./a/b", "a/b/c", "crf", Path("a/b")])
def test_a_mistyped_path_never_reaches_the_hub(hub, name):
    Path("runs").mkdir()
    with pytest.raises(InputError, match=r"doesn't exist\.$"):
        tse.load(name)
    assert not hub.requests


def test_each_failure_to_fetch_has_its_message(hub, monkeypatch):
    Path("acme").mkdir()
    Path("acme/notes.txt").write_text("no model")
    hub.publish("acme/notes", Path("acme"))
    for name, options, reason in [
        ("hf://acme/notes", {}, "neither a tse model nor a classifier"),
        ("hf://acme/notes@v9", {}, "has no revision v9"),
        ("outptus/crf", {}, "outptus/crf doesn't exist here, or on the Hub"),
        ("bundled", {"revision": "v1"}, "revision is for one Hub model"),
        ("a/b@v1", {"revision": "v2"}, "revision is for one Hub model"),
    ]:
        with pytest.raises(InputError, match=reason):
            tse.load(name, **options)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="doesn't exist here, and can't be fetched"):
        tse.load("a/b")


def test_the_manuals_commands_run(hub, capsys):
    for line in blocks(ROOT / "docs" / "deployment.md", "console")[1].splitlines():
        main(shlex.split(line.removeprefix("$ tse ")))
    assert capsys.readouterr().out.splitlines()[-1].startswith("positive")
