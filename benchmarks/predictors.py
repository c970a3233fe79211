"""Ways to answer a file of tweets, each run as a process that prints the seconds it timed.

python -m benchmarks.predictors NAME TWEETS.csv [ARGUMENT]
"""

import csv
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def tse_api(texts: list[str], *models: str) -> float:
    import tse

    model = tse.load(*models)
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


def two_roberta_passes(texts: list[str], backbone: str) -> float:
    """A classifier, then a span model that is asked about its label. Batches of 32."""
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(backbone)
    labels = ["negative", "neutral", "positive"]
    classifier = transformers.AutoModelForSequenceClassification.from_pretrained(
        backbone, num_labels=len(labels)
    )
    finder = transformers.AutoModelForQuestionAnswering.from_pretrained(backbone)

    @torch.inference_mode()
    def answer(batch: list[str]) -> object:
        found = classifier(**tokenizer(batch, padding=True, return_tensors="pt")).logits.argmax(1)
        questions = [labels[number] for number in found]
        scores = finder(**tokenizer(questions, batch, padding=True, return_tensors="pt"))
        return scores.start_logits.argmax(1), scores.end_logits.argmax(1)

    return timed(lambda: [answer(texts[at : at + 32]) for at in range(0, len(texts), 32)])


if __name__ == "__main__":
    name, source, *arguments = sys.argv[1:]
    with Path(source).open(encoding="utf-8", newline="") as file:
        tweets = [row["text"] for row in csv.DictReader(file)]
    print(globals()[name](tweets, *arguments))
