import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.helpers import run, sample
from tse import load


@pytest.fixture(params=["crf_run", "roberta_run"])
def trained(request):
    return request.getfixturevalue(request.param)


def test_an_export_answers_as_its_run_does_without_torch(trained, tse, tmp_path):
    assert "fp32" in tse("export", trained, "-o", tmp_path / "out", "--precision", "fp32")
    texts = list(sample().text[:50])
    ours, theirs = load(tmp_path / "out").answer(texts), load(trained).answer(texts)
    assert ours.probabilities == pytest.approx(theirs.probabilities, abs=1e-5)
    assert ours.spans.tolist() == theirs.spans.tolist()
    script = "import sys, tse; tse.load(sys.argv[1]).predict('hi'); print('torch' in sys.modules)"
    assert run([sys.executable, "-c", script, tmp_path / "out"]) == "False\n"


@pytest.mark.parametrize(("allowed", "precision"), [(1, "int8"), (-1, "fp32")])
def test_int8_is_used_only_if_it_holds_the_score(
    crf_run, tse, tmp_path, monkeypatch, allowed, precision
):
    monkeypatch.setattr("tse.commands.export._ALLOWED_LOSS", {"jaccard": allowed})
    assert f"({precision}, " in tse("export", crf_run, "-o", tmp_path / "out")


def test_an_export_overwrites_nothing(crf_run, tse):
    with pytest.raises(SystemExit, match="already exists"):
        tse("export", crf_run, "-o", crf_run)


def test_loaded_models_survive_pickling_and_threads(trained, tse, tmp_path):
    tse("export", trained, "-o", tmp_path / "out", "--precision", "int8")
    texts = list(sample().text[:30])
    models = [load(trained), load(tmp_path / "out"), load()]
    pickles = list(map(pickle.dumps, models))
    (tmp_path / "out").rename(tmp_path / "gone")
    for model, pickled in zip(models, pickles, strict=True):
        expected = list(map(model.predict, texts))
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(pickle.loads(pickled).predict, texts)) == expected
