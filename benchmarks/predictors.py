"""Ways to answer a file of tweets, each run as a process that prints the seconds it timed.

python -m benchmarks.predictors NAME TWEETS.csv [ARGUMENT ...]
"""

import csv
import statistics
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def tse_api(texts: list[str], *models: str) -> float:
    import tse

    model = tse.load(*models)
    return timed(lambda: model.predict(texts))


def tse_one_core(texts: list[str]) -> float:
    import tse

    model = tse.load(cores=1)
    return timed(lambda: model.predict(texts))


def tse_one_by_one(texts: list[str]) -> float:
    """The median for a tweet."""
    import tse

    model = tse.load()
    return statistics.median(timed(lambda: model.predict(text)) for text in texts[:2000])  # noqa: B023


def vader_api(texts: list[str]) -> float:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    score = SentimentIntensityAnalyzer().polarity_scores
    return timed(lambda: [score(text) for text in texts])


def vader_file(texts: list[str], target: str) -> float:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    score = SentimentIntensityAnalyzer().polarity_scores
    with Path(target).open("w", encoding="utf-8", newline="") as file:
        rows = ((text, score(text)["compound"]) for text in texts)
        return timed(lambda: csv.writer(file).writerows(rows))


def two_roberta_passes(texts: list[str], backbone: str, runtime: str) -> float:
    """A classifier, then a span model that is asked about its label, on texts sorted by length.

    The `runtime` is fp32 or bf16 in torch, or int8 in ONNX Runtime.
    """
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(backbone)
    labels = ["negative", "neutral", "positive"]
    dtype = torch.bfloat16 if runtime == "bf16" else torch.float32
    classifier = transformers.AutoModelForSequenceClassification.from_pretrained(
        backbone, num_labels=len(labels), dtype=dtype
    )
    finder = transformers.AutoModelForQuestionAnswering.from_pretrained(backbone, dtype=dtype)
    classify, find = map(_in_int8 if runtime == "int8" else _in_torch, (classifier, finder))

    def answer(batch: list[str]) -> object:
        found = classify(tokenizer(batch, padding=True, return_tensors="pt"))[0].argmax(1)
        questions = [labels[number] for number in found]
        starts, ends = find(tokenizer(questions, batch, padding=True, return_tensors="pt"))
        return starts.argmax(1), ends.argmax(1)

    texts = sorted(texts, key=len)
    with torch.inference_mode():
        return timed(lambda: [answer(texts[at : at + 32]) for at in range(0, len(texts), 32)])


def _in_torch(network: Any) -> Callable[[Any], Any]:
    return lambda inputs: network(**inputs, return_dict=False)


def _in_int8(network: Any) -> Callable[[Any], Any]:
    import onnxruntime
    import torch
    from onnxruntime.quantization import quantize_dynamic

    names, example = ["input_ids", "attention_mask"], torch.ones(2, 8, dtype=torch.int64)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        exact, small = Path(folder, "fp32.onnx"), Path(folder, "int8.onnx")
        axes = {name: {0: "batch", 1: "tokens"} for name in names}
        torch.onnx.export(
            network,
            (example, example.tril(3)),
            exact,
            input_names=names,
            dynamic_axes=axes,
            dynamo=False,
        )
        quantize_dynamic(exact, small, reduce_range=True)
        session = onnxruntime.InferenceSession(small)
    return lambda inputs: session.run(None, {name: inputs[name].numpy() for name in names})


if __name__ == "__main__":
    name, source, *arguments = sys.argv[1:]
    with Path(source).open(encoding="utf-8", newline="") as file:
        tweets = [row["text"] for row in csv.DictReader(file)]
    print(globals()[name](tweets, *arguments))
