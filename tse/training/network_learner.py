"""Training a network on a corpus with Lightning."""

import logging
import math
from pathlib import Path
from typing import Any

import pandas as pd
import torch
from pytorch_lightning.callbacks import EarlyStopping
from pytorch_lightning.loggers import Logger

from tse.errors import InputError
from tse.inference.card import ModelCard, model_folder
from tse.inputs.vectors import WordVectors
from tse.models.base import network_type
from tse.models.runtime import TorchModel
from tse.training.callbacks import History, Throughput
from tse.training.checkpoints import AtomicCheckpointIO, BestCheckpoint, LastCheckpoint
from tse.training.data.corpus import Corpus
from tse.training.data.datamodule import TweetDataModule
from tse.training.data.training_set import labelled_set
from tse.training.devices.graphs import uses_graphs
from tse.training.devices.hardware import Hardware
from tse.training.distil.teacher import taught_set
from tse.training.leakage import open_earlier_network, provenance
from tse.training.learner import Outcome
from tse.training.module import SentimentModule
from tse.training.settings import earlier_models
from tse.training.trainer import make_trainer

_MOST_EPOCHS = 30

log = logging.getLogger("tse")


class NetworkLearner:
    def __init__(
        self,
        config: dict[str, Any],
        corpus: Corpus,
        vectors: WordVectors | None,
        hardware: Hardware,
    ) -> None:
        self.config, self.corpus, self.hardware = config, corpus, hardware
        for name, least in (("batch_size", 1), ("lr", 0), ("epochs", 0), ("weight_decay", 0)):
            if not isinstance(value := config["optimizer"][name], int | float) or value < least:
                raise InputError(f"optimizer.{name} must be a number of at least {least}.")
        self.cuda_graphs = uses_graphs(config["trainer"], hardware)
        smoothing = config["loss"]["span_smoothing"]
        if not isinstance(smoothing, int | float) or not 0 <= smoothing <= 1:
            raise InputError("loss.span_smoothing must be a number from 0 to 1.")
        self.training_set = labelled_set(
            corpus.train,
            corpus.labels,
            heads=len(corpus.heads) or 1,
            shifted=corpus.shifted,
            smoothing=smoothing,
        )
        if config["teacher"]["models"]:
            self.training_set = taught_set(
                self.training_set, corpus, hardware.accelerator, **config["teacher"]
            )
        elif config["teacher"]["tweets"] and not earlier_models(config):
            raise InputError("teacher.tweets needs a teacher to label them: set teacher.models.")
        self.model = self._create_model(vectors)
        self.monitor = self._monitor()

    def _create_model(self, vectors: WordVectors | None) -> TorchModel:
        options, corpus = dict(self.config["model"]), self.corpus
        kind, temperature = options.pop("name"), options.pop("temperature", 1.0)
        if "vectors" in options:
            options["vectors"] = vectors
        torch.manual_seed(self.config["seed"])
        knows_spans = self.training_set.has_spans
        if init := self.config["init"]:
            earlier = open_earlier_network(init, corpus)
            if earlier.card.kind != kind:
                raise InputError(f"init={init} needs model={earlier.card.kind}.")
            if earlier.card.heads != corpus.heads:
                raise InputError(f"init={init} needs data.sources named {earlier.card.heads}.")
            network, knows_spans = earlier.network, knows_spans or earlier.card.finds_spans
            if not self._epochs():  # only scored, and so exactly as it was saved
                temperature = earlier.card.temperature
        else:
            posts = self.training_set.windows
            if len(corpus.heads) > 1:
                options["heads"] = len(corpus.heads)
            network_class = network_type(kind)
            try:
                network = network_class.create(posts, labels=len(corpus.labels), **options)
            except InputError:
                raise
            except (TypeError, ValueError) as error:
                raise InputError(f"{kind} refuses the model.* settings: {error}") from error
        if network.finds_spans and not knows_spans:
            log.info(f"{corpus.source} has no spans, so the model will give labels only.")
        ancestors = [ModelCard.load(model_folder(each)) for each in earlier_models(self.config)]
        card = ModelCard(
            kind=kind,
            labels=corpus.labels,
            finds_spans=network.finds_spans and knows_spans,
            shifted=corpus.shifted,
            trained_on=provenance(corpus, ancestors),
            settings=network.settings,
            temperature=temperature,
            heads=corpus.heads,
            default_head=corpus.default_head,
            language=corpus.language,
        )
        return TorchModel(card, network.train())

    def lightning_parts(self) -> tuple[SentimentModule, TweetDataModule]:
        config, corpus = self.config, self.corpus
        data = TweetDataModule(
            corpus,
            self.training_set,
            self.model.featuriser,
            batch_size=config["optimizer"]["batch_size"],
            seed=config["seed"],
        )
        module = SentimentModule(
            self.model,
            corpus.validation,
            seed=config["seed"],
            lr=config["optimizer"]["lr"],
            prior_lr=config["optimizer"]["prior_lr"],
            weight_decay=config["optimizer"]["weight_decay"],
            warmup=config["optimizer"]["warmup"],
            label_weight=config["loss"]["label_weight"],
            adversarial=config["loss"]["adversarial"],
            cuda_graphs=self.cuda_graphs,
        )
        return module, data

    def fit(self, folder: Path, logger: Logger | None) -> Outcome:
        """Train, from the folder's last checkpoint if it has one, and keep the best weights."""
        config, corpus = self.config, self.corpus
        module, data = self.lightning_parts()
        monitor, pace, history = self.monitor, Throughput(), History()
        best = BestCheckpoint(folder / "checkpoints" / "best.ckpt", monitor)
        last = LastCheckpoint(
            best.path.with_stem("last"), config["callbacks"]["checkpoint_seconds"]
        )
        early_stopping = EarlyStopping(
            monitor,
            mode="max",
            patience=config["callbacks"]["patience"],
            check_on_train_epoch_end=False,
        )
        keeps_best = config["callbacks"]["keep"] == "best"
        trainer = make_trainer(
            config["trainer"] | {"max_epochs": self._epochs()},
            self.hardware,
            [pace, history, *([early_stopping, best] if keeps_best else []), last],
            logger,
        )

        trainer.fit(module, data, ckpt_path=last.path if last.path.exists() else None)
        train_seconds = pace.seconds
        if keeps_best and best.path.exists():
            module.load_state_dict(AtomicCheckpointIO().load_checkpoint(best.path)["state_dict"])

        def predictions(examples: pd.DataFrame) -> pd.DataFrame:
            trainer.test(module, data.chunks(examples), verbose=False)
            return module.gather_predictions(examples)

        validation = predictions(corpus.validation)
        test = predictions(corpus.test) if len(corpus.test) else None
        return Outcome(validation, test, train_seconds, {"history.json": history.records})

    def save(self, folder: Path) -> None:
        self.model.save(folder)

    def _epochs(self) -> int:
        if (asked := self.config["trainer"]["max_epochs"]) is not None:
            return int(asked)
        options = self.config["optimizer"]
        # A small data set needs more passes to take enough steps.
        enough = math.ceil(
            options["min_steps"] * options["batch_size"] / self.training_set.repeats.sum()
        )
        return int(max(options["epochs"], min(enough, _MOST_EPOCHS)))

    def _monitor(self) -> str:
        marked = (self.corpus.validation.selected_text.str.strip() != "").any()
        names = ["accuracy", "macro_f1"]
        if self.model.card.finds_spans and marked:
            names = ["jaccard", *names, *(f"jaccard_{label}" for label in self.corpus.labels)]
        choices = [f"val/{name}" for name in names]
        if (chosen := self.config["callbacks"]["monitor"] or choices[0]) not in choices:
            raise InputError(f"callbacks.monitor={chosen} isn't one of {', '.join(choices)}.")
        return str(chosen)
