"""The service's Prometheus metrics, summed over its workers."""

import os
from collections import Counter as Tally
from collections.abc import Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from tse.server.answering import Answer
from tse.version import __version__

# Where workers keep their counts. The client reads it when it is imported.
SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"


class Metrics:
    def __init__(self, digest: str) -> None:
        self._registry = registry = CollectorRegistry()
        self._requests = Counter(
            "tse_requests", "Requests to /predict", ["status"], registry=registry
        )
        self._seconds = Histogram(
            "tse_request_seconds",
            "Time to answer a request that was accepted",
            buckets=[0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10],
            registry=registry,
        )
        self._posts = Counter(
            "tse_posts", "Posts by label, or (none) or (error)", ["label"], registry=registry
        )
        self._batches = Histogram(
            "tse_batch_posts",
            "Posts in each call of the model",
            buckets=[4**power for power in range(8)],
            registry=registry,
        )
        self._queued = Gauge(
            "tse_queued_posts", "Posts waiting", multiprocess_mode="livesum", registry=registry
        )
        identity = Gauge(
            "tse_model_info",
            "What is being served",
            ["model", "version"],
            multiprocess_mode="max",
            registry=registry,
        )
        identity.labels(digest, __version__).set(1)

    def count_request(self, status: int, seconds: float, queued: int) -> None:
        self._requests.labels(status).inc()
        self._queued.set(queued)
        if status == 200:
            self._seconds.observe(seconds)

    def count_batch(self, answers: Sequence[Answer]) -> None:
        self._batches.observe(len(answers))
        labels = Tally(each["label"] or _why_none(each) for each in answers)
        for label, count in labels.items():
            self._posts.labels(label).inc(count)

    def exposition(self) -> bytes:
        if SHARED_FOLDER not in os.environ:
            return generate_latest(self._registry)
        everyones = CollectorRegistry()
        MultiProcessCollector(everyones)  # type: ignore[no-untyped-call]
        return generate_latest(everyones)


def _why_none(answer: Answer) -> str:
    return "(error)" if "error" in answer else "(none)"
