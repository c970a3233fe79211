"""Training speed.

Each contender runs in a new process, so that its peak memory is its own. All train on the same
tweets, at the same batch size and precision, and are timed over one pass from tokenised data.
"""

import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import torch

from benchmarks import ours, peers
from benchmarks.task import Contender, Task

SUITES: dict[str, tuple[int, dict[str, Contender], dict[str, Contender]]] = {
    # The tweets to train on, our contenders, and the peers.
    "bilstm_crf": (
        12_800,
        {
            "tse, one pass a tweet": partial(ours.train, overrides=["loss.adversarial=0"]),
            "tse, default (adversarial: two passes)": ours.train,
        },
        {"packed nn.LSTM with pytorch-crf": peers.packed_lstm_with_crf},
    ),
    "roberta_span": (
        640,
        {
            "tse, default (lowest quarter frozen)": ours.train,
            "tse, no layer frozen": partial(ours.train, overrides=["model.frozen_share=0"]),
        },
        {
            "Trainer, dynamic padding": partial(peers.hugging_face_trainer, sampling="random"),
            "Trainer, grouped by length": partial(
                peers.hugging_face_trainer, sampling="group_by_length"
            ),
            "Trainer, grouped and compiled": partial(
                peers.hugging_face_trainer, sampling="group_by_length", compiled=True
            ),
        },
    ),
}


def matmul_rate(task: Task) -> float:
    """Operations a second in large matrix products, by the faster of torch's CPU back ends."""
    size = 8192 if task.device == "cuda" else 1536
    matrix = torch.randn(size, size, device=task.device, dtype=task.dtype)
    forms = [matrix] if task.device == "cuda" else [matrix, matrix.to_mkldnn()]
    times = []
    for form in forms * 8:
        started = time.perf_counter()
        torch.nn.functional.linear(form, form)
        task.wait()
        times.append(time.perf_counter() - started)
    return 2 * size**3 / min(times)


def measure(contender: Contender, task: Task) -> dict[str, Any]:
    timing = contender(task)
    resident = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return {
        "tweets_per_second": timing.tweets / timing.seconds,
        "peak_gb": (torch.cuda.max_memory_allocated() if task.device == "cuda" else resident) / 1e9,
        "operations_per_second": timing.operations and timing.operations / timing.seconds,
    }


def run(
    model: str, data: str | None, tweets: int | None, device: str, backbone: str
) -> dict[str, Any]:
    usual_tweets, own, others = SUITES[model]
    if device == "cuda":
        ordinary = partial(ours.train, overrides=["trainer.cuda_graphs=false"])
        own = own | {"tse, without CUDA graphs": ordinary}
    task = Task(model, data, tweets or usual_tweets, device, backbone)
    peak = matmul_rate(task)
    print(
        f"\n{task.model}, {task.hardware.precision}, matrix products at {peak / 1e9:,.0f} GFLOP/s"
    )
    results = {}
    for name, contender in (others | own).items():
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            result = results[name] = pool.submit(measure, contender, task).result()
        rate = result["tweets_per_second"]
        line = f"  {name:<40}{rate:9,.1f} tweets/s {result['peak_gb']:5.1f} GB"
        if name in own:
            result["ratios"] = {peer: rate / results[peer]["tweets_per_second"] for peer in others}
            result["share_of_matmul_rate"] = result["operations_per_second"] / peak
            ratios = ", ".join(f"{ratio:.2f}x" for ratio in result["ratios"].values())
            line += f"   {ratios}   {result['share_of_matmul_rate']:.1%} of that rate"
        print(line, flush=True)
    return {"precision": task.hardware.precision, "matmul_rate": peak, "contenders": results}
