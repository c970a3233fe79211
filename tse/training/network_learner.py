"""Training a network on a corpus with Lightning."""

import logging
import math
from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd
import torch
from pytorch_lightning import Callback
from pytorch_lightning.callbacks import EarlyStopping
from pytorch_lightning.loggers import Logger

from tse.errors import InputError
from tse.inference.card import ModelCard
from tse.inputs.vectors import WordVectors
from tse.models.base import Network
from tse.models.runtime import TorchModel
from tse.training.callbacks import History, SameData, Throughput
from tse.training.checkpoints import AtomicCheckpointIO, BestCheckpoint, LastCheckpoint
from tse.training.config import TARGET, Config
from tse.training.data.corpus import Corpus
from tse.training.data.datamodule import TweetDataModule
from tse.training.data.training_set import TrainingSet, labelled_set
from tse.training.devices.hardware import Hardware
from tse.training.distil.teacher import taught_set
from tse.training.finetuning import open_start, refitted, with_own_spans
from tse.training.label_loss import LabelLoss
from tse.training.leakage import earlier_cards, provenance, vectors_run
from tse.training.learner import Outcome
from tse.training.module import SentimentModule
from tse.training.optimizers import Optimization
from tse.training.own_network import checked_export, network_class, save_own_network
from tse.training.targets import Factory, check_arguments
from tse.training.trainer import check_trainer_keys, make_trainer

_MOST_EPOCHS = 30
_NOT_FOR_THE_NETWORK = (TARGET, "temperature")
_SUPPLIED = ("self", "posts", "featuriser", "labels", "heads", "vector_size")

log = logging.getLogger("tse")


class Recipe:
    """The classes that a configuration names, imported and checked before any data is read."""

    def __init__(self, config: Config, typed: Collection[str] = ()) -> None:
        """`typed` are the keys that were set on the command line."""
        self.config, self.network = config, network_class(config.model)
        self.options = {
            name: value
            for name, value in config.model.options.items()
            if name not in _NOT_FOR_THE_NETWORK
        }
        self.typed_options = {k: each for k, each in self.options.items() if f"model.{k}" in typed}
        constructors = [vars(each).get("__init__") for each in self.network.__mro__]
        functions = [self.network.create, *filter(None, constructors)]
        check_arguments("model", self.options, *functions, supplied=_SUPPLIED)
        check_trainer_keys(list(config.trainer.options))
        self.optimization = Optimization(config)
        if config.loss.options:
            Factory.of("loss", config.loss.options)
        self.callbacks: list[Callback] = [
            Factory.of(f"callbacks.{name}", node).instance(Callback)
            for name, node in config.callbacks.options.items()
            if node is not None
        ]
        if config.teacher.tweets and not (config.teacher.models or vectors_run(config)):
            raise InputError("teacher.tweets needs a teacher to label them: set teacher.models.")


class NetworkLearner:
    def __init__(
        self, recipe: Recipe, corpus: Corpus, vectors: WordVectors | None, hardware: Hardware
    ) -> None:
        self.recipe, self.corpus, self.hardware = recipe, corpus, hardware
        self.config = config = recipe.config
        self.own_class: str | None = config.model.options.get(TARGET)
        self.label_loss = LabelLoss(config.loss, corpus.train, corpus.labels)
        start = open_start(config, recipe.network, recipe.typed_options, corpus)
        self.training_set, self.shifted = self._training_set(), corpus.shifted
        if start and start.card.finds_spans and not self.training_set.has_spans:
            log.info(f"{corpus.source} has no spans, so {config.init} teaches its own.")
            device, self.shifted = hardware.accelerator, start.card.shifted
            self.training_set = with_own_spans(self.training_set, start, corpus.labels, device)
        torch.manual_seed(config.seed)
        network = refitted(start, corpus) if start else self._new_network(vectors)
        self.model = TorchModel(self._card(network, start), network)
        if self.own_class:
            checked_export(self.model)  # now, and not once training is over
        network.train()
        self.monitor = self._monitor()

    def _training_set(self) -> TrainingSet:
        config, corpus, device = self.config, self.corpus, self.hardware.accelerator
        rows = labelled_set(
            corpus.train,
            corpus.labels,
            heads=len(corpus.heads) or 1,
            smoothing=config.loss.span_smoothing,
        )
        if config.teacher.models:
            rows = taught_set(rows, corpus, device, **config.teacher.model_dump())
        return rows

    def _new_network(self, vectors: WordVectors | None) -> Network:
        options = self.recipe.options | {"labels": len(self.corpus.labels)}
        if "vectors" in options:
            options["vectors"] = vectors
        if len(self.corpus.heads) > 1:
            options["heads"] = len(self.corpus.heads)
        try:
            return self.recipe.network.create(self.training_set.windows, **options)
        except InputError:
            raise
        except (TypeError, ValueError) as error:
            kind = self.own_class or self.config.model.name
            raise InputError(f"{kind} refuses the model.* settings: {error}") from error

    def _card(self, network: Network, start: TorchModel | None) -> ModelCard:
        corpus, model = self.corpus, self.config.model
        if network.finds_spans and not self.training_set.has_spans:
            log.info(f"{corpus.source} has no spans, so the model will give labels only.")
        temperature = model.options.get("temperature", 1.0)
        if not isinstance(temperature, int | float) or temperature <= 0:
            raise InputError("model.temperature must be a number above 0.")
        if start and not self._epochs():  # only scored, and so exactly as it was saved
            temperature = start.card.temperature
        return ModelCard(
            kind=self.own_class or model.name,
            labels=corpus.labels,
            finds_spans=network.finds_spans and self.training_set.has_spans,
            shifted=self.shifted,
            trained_on=provenance(corpus, earlier_cards(self.config)),
            settings=network.settings,
            temperature=temperature,
            heads=corpus.heads,
            default_head=corpus.default_head,
            language=corpus.language,
        )

    def lightning_parts(self) -> tuple[SentimentModule, TweetDataModule]:
        data = TweetDataModule(
            self.corpus,
            self.training_set,
            self.model.featuriser,
            batch_size=self.config.optimizer.batch_size,
            seed=self.config.seed,
        )
        module = SentimentModule(
            self.model,
            self.corpus.validation,
            config=self.config,
            optimization=self.recipe.optimization,
            label_loss=self.label_loss,
            monitor=self.monitor,
        )
        return module, data

    def fit(self, folder: Path, loggers: Sequence[Logger]) -> Outcome:
        """Train, from the folder's last checkpoint if it has one, and score the kept weights."""
        settings, corpus = self.config.callbacks, self.corpus
        module, data = self.lightning_parts()
        throughput, history = Throughput(), History()
        best = folder / "checkpoints" / "best.ckpt"
        last = LastCheckpoint(best.with_stem("last"), settings.checkpoint_seconds)
        choosing: list[Callback] = []
        if self.monitor and settings.keep == "best":
            choosing = [
                EarlyStopping(
                    self.monitor,
                    mode="max",
                    patience=settings.patience,
                    check_on_train_epoch_end=False,
                ),
                BestCheckpoint(best, self.monitor),
            ]
        options = {"default_root_dir": str(folder)} | self.config.trainer.model_dump()
        options["max_epochs"] = self._epochs()
        if corpus.validation.empty:
            options["limit_val_batches"] = 0
        callbacks = [
            SameData(corpus.fingerprint["split"]),
            throughput,
            history,
            *self.recipe.callbacks,
            *choosing,
            last,
        ]
        trainer = make_trainer(options, self.hardware, callbacks, loggers)

        trainer.fit(module, data, ckpt_path=last.path if last.path.exists() else None)
        train_seconds = throughput.seconds
        # Only rank 0 has the file: the others may have folders, or disks, of their own.
        has_best = choosing and trainer.is_global_zero and best.exists()
        weights = AtomicCheckpointIO().load_checkpoint(best)["state_dict"] if has_best else None
        if weights := trainer.strategy.broadcast(weights):
            module.load_state_dict(weights)

        def predictions(examples: pd.DataFrame) -> pd.DataFrame | None:
            if examples.empty:
                return None
            trainer.test(module, data.chunks(examples), verbose=False)
            return module.gather_predictions(examples)

        validation, test = predictions(corpus.validation), predictions(corpus.test)
        files = {"history.json": history.records}
        return Outcome(validation, test, train_seconds, trainer.global_step, files)

    def save(self, folder: Path) -> None:
        if self.own_class:
            save_own_network(self.model, folder)
        else:
            self.model.save(folder / "model")

    def _epochs(self) -> int:
        if (asked := self.config.trainer.max_epochs) is not None:
            return asked
        settings = self.config.optimizer
        # A small data set needs more passes to take enough steps.
        rows = self.training_set.repeats.sum()
        enough = math.ceil(settings.min_steps * settings.batch_size / rows)
        return max(settings.epochs, min(enough, _MOST_EPOCHS))

    def _monitor(self) -> str | None:
        """The score that picks the best weights, if there is validation."""
        if self.corpus.validation.empty:
            return None
        marked = (self.corpus.validation.selected_text.str.strip() != "").any()
        names = ["accuracy", "macro_f1", "macro_recall"]
        if self.model.card.finds_spans and marked:
            names = ["jaccard", *names, *(f"jaccard_{label}" for label in self.corpus.labels)]
        choices = [f"val/{name}" for name in names]
        if (chosen := self.config.callbacks.monitor or choices[0]) not in choices:
            raise InputError(f"callbacks.monitor={chosen} isn't one of {', '.join(choices)}.")
        return chosen
