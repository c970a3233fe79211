"""What reading costs beside predicting, a live feed's delay, and a large JSON array's memory.

python -m benchmarks.reading POSTS [-m MODEL] [--array-gb 1]
"""

import argparse
import csv
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import tse
from benchmarks.prediction import _with_peak_memory
from tse.inference.workers import collect_garbage_rarely
from tse.tables.loaded import LoadedPosts
from tse.tables.posts import PostReader

_POSTS, _LIVE_POSTS = 50_000, 200


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.reading", description=__doc__)
    parser.add_argument("posts", type=Path)
    parser.add_argument("-m", "--model", default="bundled")
    parser.add_argument("--array-gb", type=float, help="only predict an array of this size")
    options = parser.parse_args()
    texts = LoadedPosts.of(PostReader.open(options.posts)).texts[:_POSTS]
    command = [sys.executable, "-m", "tse", "predict", "-m", options.model]
    with tempfile.TemporaryDirectory() as folder:
        if options.array_gb:
            _large_array(texts, options.array_gb, command, Path(folder))
        else:
            _reading(texts, options.model, Path(folder))
            _live(texts[:_LIVE_POSTS], command)


def _record(number: int, text: str, keys: int = 0) -> dict[str, Any]:
    user = {"name": "ann", "followers": number} | {f"key_{n}": "value " * 5 for n in range(keys)}
    return {"id": str(number), "text": text, "created_at": "2024-03-01T10:00:00Z", "user": user}


def _reading(texts: Sequence[str], model: str, folder: Path) -> None:
    records = [_record(*each) for each in enumerate(texts)]
    with (folder / "posts.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([records[0], *(each.values() for each in records)])
    (folder / "posts.json").write_text(json.dumps(records))
    (folder / "posts.jsonl").write_text("\n".join(map(json.dumps, records)))
    # About as large as a whole post from X's API.
    large = [_record(*each, keys=60) for each in enumerate(texts)]
    (folder / "posts-of-3-kB.json").write_text(json.dumps(large))
    del records, large
    predictor = tse.load(model, cores=1)
    collect_garbage_rarely()

    print("Microseconds of one core, for each post")
    for path in sorted(folder.iterdir()):
        started = time.process_time()
        count = sum(len(batch.rows) for batch in PostReader.open(path).batches())
        print(f"  reading {path.name:<20}{(time.process_time() - started) / count * 1e6:6.1f}")
    started = time.process_time()
    predictor.answer(texts)
    print(f"  {'predicting':<28}{(time.process_time() - started) / len(texts) * 1e6:6.1f}")


def _live(texts: Sequence[str], command: list[str]) -> None:
    command, delays = [*command, "--output-format", "jsonl"], []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin
        assert process.stdout
        time.sleep(3)  # for the model to load
        for text in texts:
            started = time.perf_counter()
            process.stdin.write(json.dumps({"text": text}).encode() + b"\n")
            process.stdin.flush()
            process.stdout.readline()
            delays.append((time.perf_counter() - started) * 1000)
    print(f"A live feed: median {statistics.median(delays):.1f} ms, longest {max(delays):.1f} ms")


def _large_array(texts: Sequence[str], gigabytes: float, command: list[str], folder: Path) -> None:
    with (source := folder / "posts.json").open("wb") as file:
        for count, text in enumerate(cycle(texts), 1):
            file.write(b"," if count > 1 else b"[")
            file.write(json.dumps(_record(count, text, keys=60)).encode())
            if file.tell() > gigabytes * 1e9:
                break
        file.write(b"]")
    seconds, peak = _with_peak_memory([*command, "-i", source, "-o", folder / "answers.csv"])
    print(f"{count:,} posts in {gigabytes} GB: {seconds:.0f} s, {peak:.2f} GB of memory")


if __name__ == "__main__":
    main()
