"""What earlier releases saved must open whole, and must never run code."""

import json
import pickle
import shutil
from pathlib import Path

import pytest
import skops.io
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import tse
from tests.helpers import metrics_of
from tse import cli
from tse.errors import InputError
from tse.inference.card import FORMAT_VERSION, ModelCard


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def saved(request, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name(f"format-{request.param}.zip"), tmp_path)
    return tmp_path


def test_every_model_answers_as_it_did(saved):
    expected = json.loads((saved / "expected.json").read_text())
    assert len(expected["answers"]) >= 13
    for name, answers in expected["answers"].items():
        for found, was in zip(
            tse.load(saved / name).predict(expected["texts"]), answers, strict=True
        ):
            assert found.probabilities == pytest.approx(was["probabilities"], abs=1e-4), name
            assert (found.start, found.end) == (was["start"], was["end"]), name


def test_every_kind_gives_offsets_inside_any_text(saved):
    models = [tse.load(folder) for folder in sorted(saved.iterdir()) if folder.is_dir()]

    @settings(max_examples=25)
    @given(st.lists(st.text(st.characters()), max_size=4))
    def check(texts):
        for model in models:
            for text, found in zip(texts, model.predict(texts), strict=True):
                assert 0 <= found.start <= found.end <= len(text)
                assert text[found.start : found.end] == found.span

    check()


def test_a_run_resumes_and_reports(saved, train, monkeypatch):
    monkeypatch.chdir(saved)
    before = metrics_of(saved / "bilstm_crf")["val/jaccard"]
    cli.main(["report", "run", "bilstm_crf"])
    assert f"{before:.3f}" in Path("report.html").read_text("utf-8")
    train("resume=bilstm_crf", "trainer.max_epochs=2")
    history = json.loads((saved / "bilstm_crf" / "history.json").read_text())
    assert (len(history), history[0]["val/jaccard"]) == (2, pytest.approx(before))


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_pickle_in_a_checkpoint_or_a_model_is_refused(saved, train, monkeypatch):
    monkeypatch.chdir(saved)
    trap = Trap(saved / "sprung")
    torch.save({"state_dict": trap}, "bilstm_crf/checkpoints/last.ckpt")
    with pytest.raises(SystemExit, match="is damaged or is not tse's"):
        train("resume=bilstm_crf")
    for file in (
        "compact/weights.safetensors",
        "svm/classifier.skops",
        "compact_onnx/network.onnx",
    ):
        Path(file).write_bytes(pickle.dumps(trap))
        with pytest.raises(InputError, match="Can't load the model"):
            tse.load(Path(file).parent)
    assert not trap.path.exists()


def test_a_classifier_may_name_no_other_code(saved):
    skops.io.dump(shutil.rmtree, saved / "svm" / "classifier.skops")
    ModelCard.load(saved / "svm").save(saved / "svm")  # a forger can write checksums too
    with pytest.raises(InputError, match=r"Untrusted types .*rmtree"):
        tse.load(saved / "svm")
