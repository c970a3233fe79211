"""What a researcher might have in a module of their own. Each part leaves a trace of its use."""

from pathlib import Path

import torch
from pytorch_lightning import Callback
from pytorch_lightning.loggers import Logger
from torch import nn

from tse.models.base import Scores, WordNetwork
from tse.models.layers.embedding import WordEmbedding
from tse.models.layers.sequence import pool
from tse.models.layers.spans import SpanPrior, WordScores, start_end_table


def note(path, line):
    with Path(path).open("a") as file:
        print(line, file=file)


class Bag(WordNetwork):
    def __init__(self, featuriser, *, labels, vector_size, size=8):
        super().__init__()
        self.embedding = WordEmbedding(len(featuriser.vocabulary), vector_size, size, 0.0, 0.0)
        self.classifier = nn.Linear(2 * self.embedding.size, labels)
        self.word_scores = WordScores(self.embedding.size, labels, 3)
        self.prior = SpanPrior(labels)

    def forward(self, words, pieces, ngrams, shapes, lengths):
        states = self.embedding(words, pieces, ngrams, shapes)
        table = start_end_table(self.word_scores(states))
        return Scores(self.classifier(pool(states, lengths)), self.prior(table, lengths))


class Untraceable(Bag):
    def forward(self, words, pieces, ngrams, shapes, lengths):
        scores = super().forward(words, pieces, ngrams, shapes, lengths)
        return scores._replace(labels=scores.labels * int(lengths.max()))


class Spy(Callback):
    """Notes the optimiser and its largest rate at each step."""

    def __init__(self, path):
        self.path = path

    def on_train_batch_start(self, trainer, pl_module, batch, batch_idx):
        [optimizer] = trainer.optimizers
        group = max(optimizer.param_groups, key=lambda group: group["lr"])
        note(self.path, f"{type(optimizer).__name__} {group.get('momentum')} {group['lr']:.4f}")


class SignSGD(torch.optim.Optimizer):
    def __init__(self, parameters, lr):
        super().__init__(parameters, {"lr": lr})

    def step(self, closure):
        loss = closure()
        for group in self.param_groups:
            for weight in group["params"]:
                weight.data -= group["lr"] * weight.grad.sign()
        return loss


class Contrary(nn.Module):
    """Teaches each post the label after its own."""

    def forward(self, logits, targets):
        return nn.functional.cross_entropy(logits, targets.roll(1, 1), reduction="none")


class Diary(Logger):
    name, version = "diary", 0

    def __init__(self, path):
        super().__init__()
        self.path = path

    def log_hyperparams(self, params):
        note(self.path, params["model"]["name"])

    def log_metrics(self, metrics, step=None):
        note(self.path, " ".join(metrics))
