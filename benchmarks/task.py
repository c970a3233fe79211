"""What every contender is given, and what it reports."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch

from tse.inputs.vectors import WordVectors
from tse.models.base import network_type
from tse.training.checks import parse
from tse.training.compose import composed
from tse.training.config import Config, Data
from tse.training.data.corpus import Corpus, load_corpus
from tse.training.devices.hardware import Hardware, mixed_precision_type
from tse.training.network_learner import NetworkLearner, Recipe


class Timing(NamedTuple):
    tweets: int
    seconds: float
    operations: float | None = None  # in products with weight matrices, padding not counted


@dataclass(frozen=True)
class Task:
    model: str
    data: str | None
    tweets: int
    device: str
    backbone: str

    @property
    def dtype(self) -> torch.dtype:
        gains = network_type(self.model).gains_from_cpu_bf16
        return mixed_precision_type(self.device, gains) or torch.float32

    @property
    def hardware(self) -> Hardware:
        gains = network_type(self.model).gains_from_cpu_bf16
        return Hardware.choose(
            gpus=1, accelerator=self.device, devices=1, precision="auto", cpu_bf16=gains
        )

    def corpus(self) -> Corpus:
        corpus = load_corpus(Data(dir=self.data))
        rows = corpus.train.sample(
            self.tweets, replace=self.tweets > len(corpus.train), random_state=0
        )
        return replace(corpus, train=rows)

    def config(self, overrides: Sequence[str] = ()) -> Config:
        settings = composed([f"model={self.model}", *overrides])
        if "backbone" in settings["model"]:
            settings["model"]["backbone"] = self.backbone
        return parse(settings)

    def learner(self, overrides: Sequence[str] = ()) -> NetworkLearner:
        # Speed depends on the vectors' size, not on their values.
        words = [str(number) for number in range(60_000)]
        vectors = WordVectors("random", words, np.ones((len(words), 50), np.float32))
        return NetworkLearner(Recipe(self.config(overrides)), self.corpus(), vectors, self.hardware)

    def wait(self) -> None:
        if self.device == "cuda":
            torch.cuda.synchronize()


Contender = Callable[[Task], Timing]
