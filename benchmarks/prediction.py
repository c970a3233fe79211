"""Prediction speed, from raw text to label and span.

Every timing is of a new process, so that no tweet or word has been seen before. Contenders take
turns, and each one's median counts. The API is timed once its model is loaded; the command is
timed whole, start-up included.
"""

import csv
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import psutil

from tse.training.data.sources import read_texts

_TSE = [sys.executable, "-m", "tse"]
_PREDICTORS = [sys.executable, "-m", "benchmarks.predictors"]
_API_TWEETS = 15_000
_ROBERTA_TWEETS = 512


def bundled(sources: Sequence[Path]) -> dict[str, Any]:
    print("\nThe bundled model")
    results: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as folder:
        tweets, answers = Path(folder, "tweets.csv"), Path(folder, "answers.csv")
        command = [*_TSE, "predict", "-i", tweets, "-o", answers]
        for source in sources:
            texts = _read(source)
            # Hashtags make for many new words, which cost us more than they cost VADER.
            tagged = [text for text in texts if "#" in text][:_API_TWEETS]
            for name, some in (
                (source.name, texts[:_API_TWEETS]),
                (f"{source.name}, hashtags", tagged),
            ):
                if len(some) >= min(len(texts), _API_TWEETS) // 2:
                    results[f"{name}, Python"] = _in_python(name, tweets, some)
            _write(tweets, texts)
            seconds = _medians(
                3,
                vader_script=partial(_whole, [*_PREDICTORS, "vader_file", tweets, answers]),
                command=partial(_whole, command),
            )
            results[source.name] = _compared(
                source.name, len(texts), seconds, {"command": "vader_script"}
            )

        results["seconds"] = _medians(
            7,
            one_tweet_api=partial(_reported, "tse_one_by_one", tweets),
            one_tweet_command=partial(_whole, [*_TSE, "predict", "So cooooool"]),
            help=partial(_whole, [*_TSE, "--help"]),
        )
        for name, each in results["seconds"].items():
            print(f"  {name:<20}{each * 1000:9.2f} ms")

        for rows in (100_000, 1_000_000):  # the last file's tweets, repeated
            _write(tweets, islice(cycle(texts), rows))
            elapsed, peak = _with_peak_memory(command)
            results[f"{rows} rows"] = {"tweets_per_second": rows / elapsed, "peak_gb": peak}
            print(f"  {rows:>9,} rows {rows / elapsed:14,.0f} tweets/s {peak:5.2f} GB")
    return results


def _in_python(title: str, file: Path, texts: Sequence[str]) -> dict[str, Any]:
    count = _write(file, texts)
    seconds = _medians(
        5,
        vader=partial(_reported, "vader_api", file),
        every_core=partial(_reported, "tse_api", file),
        one_core=partial(_reported, "tse_one_core", file),
    )
    return _compared(title, count, seconds, {"every_core": "vader", "one_core": "vader"})


def exported(model: Path, source: Path, backbone: str) -> dict[str, Any]:
    print("\nAn exported roberta_span")
    with tempfile.TemporaryDirectory() as folder:
        tweets, answers = Path(folder, "tweets.csv"), Path(folder, "answers.csv")
        count = _write(tweets, _read(source)[:_ROBERTA_TWEETS])
        import torch

        has_bf16 = torch.cpu.get_capabilities().get("avx512_bf16")
        peers = {
            f"two_passes_{runtime}": partial(
                _reported, "two_roberta_passes", tweets, backbone, runtime
            )
            for runtime in ("fp32", "int8", *(["bf16"] if has_bf16 else []))
        }
        seconds = _medians(
            1,
            **peers,
            api=partial(_reported, "tse_api", tweets, model),
            command=partial(_whole, [*_TSE, "predict", "-m", model, "-i", tweets, "-o", answers]),
        )
    best = min(peers, key=seconds.__getitem__)
    return _compared(source.name, count, seconds, {"api": best, "command": best})


def _compared(
    title: str, count: int, seconds: dict[str, float], peers: dict[str, str]
) -> dict[str, Any]:
    ratios = {ours: seconds[peer] / seconds[ours] for ours, peer in peers.items()}
    rates = {name: count / each for name, each in seconds.items()}
    print(f"  {title}, {count:,} tweets")
    for name, rate in rates.items():
        ratio = f"   {ratios[name]:.2f}x {peers[name]}" if name in ratios else ""
        print(f"    {name:<18}{rate:9,.0f} tweets/s{ratio}", flush=True)
    return {"tweets": count, "tweets_per_second": rates, "ratios": ratios}


def _read(source: Path) -> list[str]:
    return list(dict.fromkeys(read_texts(str(source))))


def _write(path: Path, texts: Iterable[str]) -> int:
    rows = [[text] for text in texts]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["text"], *rows])
    return len(rows)


def _medians(rounds: int, **contenders: Callable[[], float]) -> dict[str, float]:
    turns = [{name: each() for name, each in contenders.items()} for _ in range(rounds)]
    return {name: statistics.median(turn[name] for turn in turns) for name in contenders}


def _reported(*arguments: object) -> float:
    return float(subprocess.check_output([*_PREDICTORS, *map(str, arguments)]))


def _whole(command: Sequence[Any]) -> float:
    started = time.perf_counter()
    subprocess.check_output(command)
    return time.perf_counter() - started


def _with_peak_memory(command: Sequence[Any]) -> tuple[float, float]:
    """Seconds, and the most gigabytes that the process and its workers held together."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - started, peak / 1e9
