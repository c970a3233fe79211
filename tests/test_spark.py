"""On two real executors, which are processes on this machine."""

import json
import shutil

import pytest

import tse
from tests.helpers import ROOT, sample
from tests.test_docs import blocks
from tse.cli import main
from tse.errors import InputError

pyspark = pytest.importorskip("pyspark")
if not shutil.which("java"):
    pytest.skip("needs Java", allow_module_level=True)

from benchmarks.spark import local_cluster  # noqa: E402

TEXTS = [None, "", "[deleted]", "😡 late", *sample().text[:200]]


@pytest.fixture(scope="module")
def spark():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")  # start fast
        with local_cluster() as session:
            yield session


@pytest.fixture(scope="module")
def posts(tmp_path_factory):
    path = tmp_path_factory.mktemp("posts") / "posts.jsonl"
    rows = ({"label": number, "the.text": text} for number, text in enumerate(TEXTS))
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_executors_give_the_commands_answers_in_batch_and_streaming(spark, posts, tmp_path):
    target = tmp_path / "answers.jsonl"
    main(["predict", f"-i={posts}", f"-o={target}", "--text-column=the.text", "--probabilities"])
    expected = [json.loads(line) | {"error": None} for line in target.read_bytes().splitlines()]
    expected = [pytest.approx(row, abs=2e-6) for row in expected]
    model, schema = tse.load(), "label long, `the.text` string"

    def answered(frame):
        return tse.spark.predict(frame, "the.text", model, probabilities=True)

    def rows(frame):
        return sorted((row.asDict() for row in frame.collect()), key=lambda row: row["label"])

    batch = answered(spark.read.json(str(posts), schema).repartition(2))
    assert rows(batch) == expected
    assert batch._jdf.queryExecution().executedPlan().toString().count("answer(") <= 2

    stream = answered(spark.readStream.json(str(posts.parent), schema)).writeStream
    stream.format("memory").queryName("live").trigger(availableNow=True).start().awaitTermination()
    assert rows(spark.table("live")) == expected


def test_a_text_that_is_too_long_fails_only_its_row(spark):
    frame = spark.createDataFrame([["a" * 25_001], ["I love it"]], "text string")
    long, short = tse.spark.predict(frame).collect()
    assert (long.label, long.start, short.label, short.error) == (None, None, "positive", None)
    assert "25,000" in long.error
    with pytest.raises(InputError, match="holds bigint, not text"):
        tse.spark.predict(spark.range(1), "id")


def test_the_manuals_example_runs(spark, capsys):
    posts = spark.createDataFrame([["I love it"]], "text string")
    exec(*blocks(ROOT / "docs" / "deployment.md", "py"), {"tse": tse, "posts": posts})
    assert "|positive|    1|" in capsys.readouterr().out
