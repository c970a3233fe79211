"""`tse serve` under load from this process, on the same cores.

python -m benchmarks.service POSTS.csv                  beside a plain FastAPI wrapper and Python
python -m benchmarks.service POSTS.csv --overload 300   at twice its capacity, checking answers
"""

import argparse
import asyncio
import json
import os
import random
import re
import socket
import statistics
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any, Self

import numpy as np
import psutil

import tse
from tse.inference.predictor import Predictor
from tse.tables.loaded import LoadedPosts
from tse.tables.posts import PostReader

_TSE = ["tse", "serve"]
_PLAIN = ["uvicorn", "benchmarks.service:plain_app", "--factory", "--no-access-log"]
_BATCH = 256
_ROUNDS = 3
_MODEL = "BENCHMARKED_MODEL"  # in the environment, so that the plain wrapper gets it too


def load_model() -> Predictor:
    return tse.load(os.environ[_MODEL])


def plain_app() -> Any:
    """What anyone would write in five minutes."""
    from fastapi import FastAPI
    from pydantic import BaseModel

    class Body(BaseModel):
        texts: list[str]

    app, model = FastAPI(), load_model()

    @app.post("/predict")
    def predict(body: Body) -> dict[str, Any]:
        return {"predictions": [each.to_dict() for each in model.predict(body.texts)]}

    return app


def read_posts(path: Path) -> list[str]:
    return list(dict.fromkeys(LoadedPosts.of(PostReader.open(path)).texts))


class Connection:
    """The least HTTP client, so that the load leaves the cores to the server."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    @classmethod
    async def open(cls, port: int) -> Self:
        return cls(*await asyncio.open_connection("127.0.0.1", port, limit=2**20))

    async def send(self, request: bytes) -> tuple[int, bytes]:
        self._writer.write(request)
        head = await self._reader.readuntil(b"\r\n\r\n")
        length = re.search(rb"content-length: (\d+)", head)
        return int(head[9:12]), await self._reader.readexactly(int(length[1]))

    def close(self) -> None:
        self._writer.close()


def request_for(texts: list[str]) -> bytes:
    body = json.dumps({"texts": texts}).encode()
    head = "POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body


@contextmanager
def serving(module: list[str]) -> Iterator[tuple[int, psutil.Popen]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", *module, "--port", str(port)]
    with psutil.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            while not any(each.status == "LISTEN" for each in server.net_connections()):
                assert server.poll() is None, command
                time.sleep(0.1)
            yield port, server
        finally:
            server.terminate()


async def closed_loop(
    port: int, batches: list[list[str]], connections: int, seconds: float
) -> tuple[float, float]:
    """Posts a second, and the 99th percentile of latency in milliseconds."""
    requests, latencies = cycle(map(request_for, batches)), []

    async def keep_asking(connection: Connection) -> None:
        while (sent := time.perf_counter()) < started + seconds:
            status, _ = await connection.send(next(requests))
            assert status == 200, status
            latencies.append(time.perf_counter() - sent)
        connection.close()

    opened = [await Connection.open(port) for _ in range(connections)]
    started = time.perf_counter()
    await asyncio.gather(*map(keep_asking, opened))
    rate = len(latencies) * len(batches[0]) / (time.perf_counter() - started)
    return rate, 1000 * np.quantile(latencies, 0.99)


def compare(posts: list[str], seconds: float, options: list[str]) -> None:
    singles, batches, model = [[post] for post in posts], _batches(posts), load_model()
    turns = defaultdict(list)
    with serving([*_TSE, *options]) as (ours, _), serving(_PLAIN) as (plain, _):
        loads = {
            "single posts, tse serve": (ours, singles, 32),
            "single posts, plain wrapper": (plain, singles, 32),
            "batches, tse serve": (ours, batches, 8),
            "batches, plain wrapper": (plain, batches, 8),
        }
        for _ in range(1 + _ROUNDS):
            for name, load in loads.items():
                turns[name].append(asyncio.run(closed_loop(*load, seconds)))
            started = time.perf_counter()
            model.predict(posts)
            turns["Python, all in one call"].append(
                (len(posts) / (time.perf_counter() - started), 0)
            )
    rates = {}
    for name, (_warming, *results) in turns.items():
        rates[name], p99 = map(statistics.median, zip(*results, strict=True))
        print(f"{name:<30}{rates[name]:9,.0f} posts/s" + (f"   p99 {p99:5.1f} ms" if p99 else ""))
    single, plain_single, batch, _, python = rates.values()
    print(f"Single posts: {single / plain_single:.1f}x the wrapper.", end=" ")
    print(f"Batches of {_BATCH}: {batch / python:.0%} of Python.")


async def overload(port: int, server: psutil.Popen, posts: list[str], seconds: float) -> None:
    """Requests are sent on a schedule, however many are still waiting."""
    expected = dict(zip(posts, load_model().predict(posts), strict=True))
    capacity, p99 = await closed_loop(port, _batches(posts), 8, 5)
    print(f"Before: {capacity:,.0f} posts/s, p99 {p99:.0f} ms. Offering {2 * capacity:,.0f}.")
    idle: list[Connection] = []
    latencies, tally, chance = defaultdict(list), Counter[str](), random.Random(0)

    async def ask() -> None:
        first = chance.randrange(len(posts) - _BATCH)
        # One post in each has a word never seen before, which would fill any unbounded cache.
        texts = [*posts[first : first + _BATCH - 1], f"so #new{chance.getrandbits(60):x}"]
        connection, sent = idle.pop() if idle else await Connection.open(port), time.perf_counter()
        try:
            status, body = await connection.send(request_for(texts))
        except (ConnectionError, asyncio.IncompleteReadError):
            tally["sent on a connection that had idled out"] += 1
            return
        latencies[status].append(time.perf_counter() - sent)
        idle.append(connection)
        if status == 200:
            found = json.loads(body)["predictions"]
            for text, answer in zip(texts[:-1], found[:-1], strict=True):
                right = expected[text]
                is_right = (answer["label"], answer["span"]) == (right.label, right.span)
                is_right &= abs((answer["score"] or 0) - (right.score or 0)) < 1e-4
                tally["right" if is_right else "wrong"] += 1

    started, count, reports = time.perf_counter(), 0, 1
    async with asyncio.TaskGroup() as group:
        while (elapsed := time.perf_counter() - started) < seconds:
            while count < elapsed * 2 * capacity / _BATCH:
                group.create_task(ask())
                count += 1
            if elapsed > reports * seconds / 10 - 1:
                print(f"  {elapsed:4.0f} s {server.memory_info().rss / 1e6:6.0f} MB", flush=True)
                reports += 1
            await asyncio.sleep(0.002)
    for status, each in sorted(latencies.items()):
        median, p99 = 1000 * np.quantile(each, [0.5, 0.99])
        print(f"Status {status}: {len(each):,} requests, median {median:.0f} ms, p99 {p99:.0f} ms")
    print(
        f"Answers: {tally.pop('right', 0):,} right, {tally.pop('wrong', 0):,} wrong. {dict(tally)}"
    )
    for connection in idle:
        connection.close()
    rate, p99 = await closed_loop(port, _batches(posts), 8, 5)
    print(f"After: {rate:,.0f} posts/s, p99 {p99:.0f} ms.")


def _batches(posts: list[str]) -> list[list[str]]:
    return [posts[first : first + _BATCH] for first in range(0, len(posts) - _BATCH, _BATCH)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.service", description=__doc__)
    parser.add_argument("posts", type=Path)
    parser.add_argument("--seconds", type=float, default=2.5, help="of each turn")
    parser.add_argument("--overload", type=float, metavar="SECONDS")
    parser.add_argument("-m", "--model", default="bundled")
    options, for_the_server = parser.parse_known_args()
    os.environ[_MODEL] = options.model
    for_the_server += ["--model", options.model]
    posts = read_posts(options.posts)
    if not options.overload:
        compare(posts, options.seconds, for_the_server)
        return
    with serving([*_TSE, *for_the_server]) as (port, server):
        asyncio.run(overload(port, server, posts, options.overload))


if __name__ == "__main__":
    main()
