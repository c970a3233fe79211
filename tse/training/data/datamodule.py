"""A corpus as Lightning's loaders."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from pytorch_lightning import LightningDataModule
from torch import Tensor
from torch.utils.data import DataLoader

from tse.arrays import Ints
from tse.inputs.base import Featuriser
from tse.text.labels import label_numbers
from tse.training.data.batches import BucketedBatches
from tse.training.data.corpus import Corpus
from tse.training.data.training_set import TrainingSet

_CHUNK_POSTS = 512


class TrainingBatch(NamedTuple):
    """The network's arguments, and the fields of `Targets`."""

    inputs: dict[str, Tensor]
    labels: Tensor  # [B, H, L]
    firsts: Tensor  # [B, L, K] the spans' first words
    lasts: Tensor
    span_weights: Tensor


class Chunk(NamedTuple):
    """Some rows of a table to be answered."""

    rows: Ints
    texts: list[str]
    sentiments: Ints


class TweetDataModule(LightningDataModule):
    def __init__(
        self,
        corpus: Corpus,
        training_set: TrainingSet,
        featuriser: Featuriser,
        *,
        batch_size: int,
        seed: int,
    ) -> None:
        super().__init__()
        self.corpus, self.training_set, self.featuriser = corpus, training_set, featuriser
        self.batch_size, self.seed = batch_size, seed
        self.inputs = featuriser(training_set.windows)
        self._position = {"epoch": 0, "served": 0}

    def collate(self, rows: Ints) -> TrainingBatch:
        inputs = {name: torch.from_numpy(array) for name, array in self.inputs.batch(rows).items()}
        labels, spans = self.training_set.targets.take(rows)
        return TrainingBatch(inputs, *map(torch.from_numpy, (labels, *spans)))

    def train_dataloader(self) -> BucketedBatches[TrainingBatch]:
        trainer = self.trainer
        assert trainer is not None
        self._batches = BucketedBatches(
            self.collate,
            self.inputs.lengths,
            batch_size=self.batch_size,
            seed=self.seed,
            current_epoch=lambda: trainer.current_epoch,
            repeats=self.training_set.repeats,
            rank=trainer.global_rank,
            world_size=trainer.world_size,
        )
        self._batches.load_state_dict(self._position)
        return self._batches

    # Lightning would restore the loader itself, but not once the schedule has asked its length.
    def state_dict(self) -> dict[str, int]:
        return self._batches.state_dict()

    def load_state_dict(self, state_dict: dict[str, int]) -> None:
        self._position = state_dict

    def val_dataloader(self) -> DataLoader[Chunk]:
        return self.chunks(self.corpus.validation)

    def chunks(self, examples: pd.DataFrame) -> DataLoader[Chunk]:
        """This rank's share of the rows. No row is repeated: a short share gets an empty chunk.

        The chunks are the same for any number of ranks, and so then are the answers.
        """
        assert self.trainer is not None
        rank, world_size = self.trainer.global_rank, self.trainer.world_size
        by_length = examples.text.str.len().to_numpy().argsort(kind="stable")
        groups = np.split(by_length, range(_CHUNK_POSTS, len(examples), _CHUNK_POSTS))
        groups += [by_length[:0]] * (-len(groups) % world_size)
        sentiments = label_numbers(examples.sentiment, self.corpus.labels)
        chunks = [
            Chunk(rows, list(examples.text.iloc[rows]), sentiments[rows])
            for rows in groups[rank::world_size]
        ]
        return DataLoader(chunks, batch_size=None, collate_fn=lambda chunk: chunk)  # type: ignore[arg-type]
