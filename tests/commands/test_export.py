import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.helpers import SMALL, run, sample, write_obvious
from tse import load
from tse.export.graph import rounded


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


@pytest.fixture(scope="module")
def obvious_run(train, tmp_path_factory):
    data = write_obvious(tmp_path_factory.mktemp("obvious") / "posts.csv")
    return train(
        *SMALL, data, "optimizer.lr=0.02", "optimizer.batch_size=8", "trainer.max_epochs=3"
    )


@pytest.mark.parametrize("precision", ["int8", "fp32"])
def test_int8_is_used_only_if_it_holds_the_score(
    obvious_run, tse, tmp_path, monkeypatch, precision
):
    def ruinously(matrix, **options):
        return rounded(0 * matrix, **options)

    if precision == "fp32":
        monkeypatch.setattr("tse.export.quantising.rounded", ruinously)
    assert f"({precision}, " in tse("export", obvious_run, "-o", tmp_path / "out")
    [found] = load(tmp_path / "out").predict("I hate the 99 bus")
    assert found.label == "negative"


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
