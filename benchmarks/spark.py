"""Two Spark executors against `tse predict`, with and without losing one of them midway.

python -m benchmarks.spark POSTS.csv [--rows 1000000]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pyspark
from pyspark.sql import SparkSession

import tse
from benchmarks.service import read_posts
from tse.text.words import MAX_CHARACTERS

_FILES = 16


@contextmanager
def local_cluster() -> Iterator[SparkSession]:
    """Two executors of one core each, which listen on loopback only."""
    environment = {
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_HOME": str(Path(pyspark.__file__).parent),
        "SPARK_SCALA_VERSION": "2.13",
        "PYSPARK_PYTHON": sys.executable,
    }
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    with patch.dict(os.environ, environment):
        builder = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings)
        with builder.getOrCreate() as session:
            yield session


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.spark", description=__doc__)
    parser.add_argument("posts", type=Path)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("-m", "--model", default="bundled")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        source, target = Path(name, "posts"), Path(name, "answers.parquet")
        too_long = _write_posts(source, read_posts(options.posts), options.rows)
        command = [sys.executable, "-m", "tse", "predict", "--skip-bad-rows", "-i", source]
        started = time.perf_counter()
        subprocess.run(
            [*command, "-o", target, "-m", options.model], check=True, capture_output=True
        )
        print(f"tse predict: {options.rows / (time.perf_counter() - started):,.0f} rows/s")
        expected = pq.read_table(target).sort_by("id")

        model = tse.load(options.model)
        with local_cluster() as spark:
            spark.conf.set("spark.sql.files.minPartitionNum", _FILES)
            answers = tse.spark.predict(spark.read.parquet(str(source)), "text", model)
            warming = spark.range(64).selectExpr("'hi' AS text")
            tse.spark.predict(warming, "text", model).collect()
            for title, kills in ("Spark", False), ("Spark, one executor killed", True):
                killer = threading.Thread(target=_kill_midway, args=[spark], daemon=True)
                if kills:
                    killer.start()
                started = time.perf_counter()
                answers.write.mode("overwrite").parquet(f"{name}/spark")
                rate = options.rows / (time.perf_counter() - started)
                if kills:
                    killer.join()
                verdict = _compared(pq.read_table(f"{name}/spark"), expected, too_long)
                print(f"{title}: {rate:,.0f} rows/s; {verdict}", flush=True)


def _write_posts(folder: Path, posts: list[str], count: int) -> list[int]:
    """Distinct posts, some null, long or too long. Returns the IDs of the last kind."""
    texts: list[str | None] = [f"{post} {n}" for n, post in enumerate(islice(cycle(posts), count))]
    too_long = list(range(2, count, 50_000))
    for rows, text in [
        (range(0, count, 1000), None),
        (range(1, count, 10_000), " ".join(posts[:100])[:MAX_CHARACTERS]),
        (too_long, "so long " * MAX_CHARACTERS),
    ]:
        for row in rows:
            texts[row] = text
    folder.mkdir()
    table, size = pa.table({"id": range(count), "text": texts}), -(-count // _FILES)
    for number in range(_FILES):
        pq.write_table(table.slice(number * size, size), folder / f"{number:02}.parquet")
    return too_long


def _kill_midway(spark: SparkSession) -> None:
    tracker = spark.sparkContext.statusTracker()
    while not any(
        stage and stage.numCompletedTasks > 0.4 * stage.numTasks
        for stage in map(tracker.getStageInfo, tracker.getActiveStageIds())
    ):
        time.sleep(0.1)
    family = psutil.Process().children(recursive=True)
    jvms = (each for each in family if each.name() == "java")
    executor = next(each for each in jvms if "ExecutorBackend" in " ".join(each.cmdline()))
    executor.kill()
    print(f"Killed the executor with process ID {executor.pid}.")


def _compared(found: pa.Table, expected: pa.Table, too_long: list[int]) -> str:
    """The command leaves out the rows that are too long, where Spark gives them an error."""
    found = found.sort_by("id")
    assert found.filter(found["error"].is_valid())["id"].to_pylist() == too_long
    found = found.filter(found["error"].is_null())
    ours, theirs = found.to_pandas(), expected.to_pandas()
    exact = ["id", "text", "label", "span", "start", "end"]
    differing = len(ours[exact].compare(theirs[exact]))
    gap = (ours.confidence - theirs.confidence).abs().max()
    return f"{differing} of {len(ours):,} rows differ, and confidences by up to {gap:.0e}"


if __name__ == "__main__":
    main()
