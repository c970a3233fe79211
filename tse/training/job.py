"""One training job, from its configuration to a finished run folder."""

import json
import logging
import shlex
from functools import partial
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning.loggers import Logger

from tse.data.corpus import SAMPLE, Corpus, load_corpus
from tse.data.tables import write_table
from tse.data.vectors import VectorsUnavailable, WordVectors, load_vectors
from tse.files import written_whole
from tse.inference.card import ModelCard
from tse.inference.scoring import metrics
from tse.models.base import network_type
from tse.models.runtime import TorchModel
from tse.training.console import quieten
from tse.training.fit import Outcome, fit
from tse.training.hardware import Hardware, global_rank, local_ranks
from tse.training.targets import LabelledTweets
from tse.training.tracking import log_results, sync_command, tracked

DEFAULT_VECTORS = "glove.6B.50d"

log = logging.getLogger("tse")


class Job:
    """Construction finds and checks all that the job needs, and writes nothing."""

    def __init__(self, config: dict[str, Any], folder: Path) -> None:
        self.config, self.folder = config, folder
        self.stand_ins: list[str] = []
        self.hardware = self._choose_hardware()
        self.corpus = self._load_corpus()
        self.lessons = LabelledTweets(
            self.corpus.train, self.corpus.labels, shifted=self.corpus.shifted
        )
        self.vectors = self._load_vectors()
        self.model = self._create_model()

    def run(self) -> dict[str, Any]:
        """Train, fill the run's folder, and return what metrics.json holds."""
        log.info(
            f"Training {self.model.card.kind} on {len(self.corpus.train):,} tweets "
            f"({self.hardware.device_name}, {self.hardware.precision}), "
            f"validating on {len(self.corpus.validation):,}."
        )
        with local_ranks(self.hardware.devices, partial(_assist, self.config, self.folder)):
            if global_rank() > 0:
                return self._results(self._fit(None))
            with tracked(self.config, self.folder) as logger:
                outcome = self._fit(logger)
                results = self._results(outcome)
                self._save(outcome, results)
                with_tweets = self.corpus.public or self.config["logger"].get("upload_tweets")
                log_results(
                    logger, results, outcome.validation, self.corpus.labels, with_tweets=with_tweets
                )
                self._summarise(results, sync_command(logger))
        return results

    def _stand_in(self, name: str, reason: str) -> None:
        self.stand_ins.append(name)
        log.info(reason)

    def _choose_hardware(self) -> Hardware:
        options = self.config["trainer"]
        hardware = Hardware.choose(
            **{name: options[name] for name in ("gpus", "accelerator", "devices", "precision")},
            cpu_bf16=network_type(self.config["model"]["name"]).gains_from_cpu_bf16,
        )
        if options["gpus"] and options["accelerator"] == "auto" and hardware.accelerator == "cpu":
            self._stand_in(
                "the CPU (no GPU)",
                f"No GPU, so training on the CPU in {hardware.precision}. A GPU needs a CUDA build "
                "of torch; trainer.accelerator=gpu insists on one.",
            )
        return hardware

    def _load_corpus(self) -> Corpus:
        options = {key: value for key, value in self.config["data"].items() if key != "batch_size"}
        corpus = load_corpus(**options)
        if corpus.source == SAMPLE:
            self._stand_in(
                "the bundled sample (no Kaggle data)",
                "No Kaggle data, so using the small bundled sample of model-labelled tweets. For "
                "the real ones, put train.csv in ./data or set KAGGLE_API_TOKEN.",
            )
        return corpus

    def _load_vectors(self) -> WordVectors | None:
        source = self.config["model"].get("vectors")
        if source != "auto":
            return load_vectors(source) if source else None
        try:
            return load_vectors(DEFAULT_VECTORS)
        except VectorsUnavailable:
            self._stand_in(
                "embeddings learned from scratch (no GloVe)",
                f"{DEFAULT_VECTORS} can't be downloaded, so learning embeddings from scratch. To "
                f"use GloVe, pass model.vectors=path/to/{DEFAULT_VECTORS}.txt.",
            )
            return None

    def _create_model(self) -> TorchModel:
        options = dict(self.config["model"])
        kind, temperature = options.pop("name"), options.pop("temperature", 1.0)
        if "vectors" in options:
            options["vectors"] = self.vectors
        torch.manual_seed(self.config["seed"])
        labels = self.corpus.labels
        network = network_type(kind).create(self.lessons.tweets, labels=len(labels), **options)
        if network.finds_spans and not self.corpus.has_spans:
            log.info(f"{self.corpus.source} has no spans, so the model will give labels only.")
        finds_spans = network.finds_spans and self.corpus.has_spans
        card = ModelCard(
            kind, labels, finds_spans, self.corpus.shifted, temperature, network.settings
        )
        return TorchModel(card, network.train())

    def _fit(self, logger: Logger | None) -> Outcome:
        return fit(
            self.model, self.corpus, self.lessons, self.config, self.hardware, self.folder, logger
        )

    def _results(self, outcome: Outcome) -> dict[str, Any]:
        results = {f"val/{name}": score for name, score in metrics(outcome.validation).items()}
        if outcome.test is not None:
            results["test/accuracy"] = metrics(outcome.test)["accuracy"]
        return results | {
            "train_seconds": round(outcome.train_seconds, 1),
            "model": self.model.card.kind,
            "data": self.corpus.name,
            "fold": self.config["data"]["fold"],
            "split": self.corpus.split_digest,
            "vectors": self.vectors.name if self.vectors else None,
            "device": self.hardware.device_name,
            "precision": self.hardware.precision,
            "stand_ins": ", ".join(self.stand_ins),
        }

    def _save(self, outcome: Outcome, results: dict[str, Any]) -> None:
        self.model.save(self.folder / "model")
        write_table(outcome.validation, self.folder / "predictions.csv")
        # Last, so that its presence marks a finished run.
        with written_whole(self.folder / "metrics.json") as draft:
            draft.write_text(json.dumps(results, indent=2) + "\n")

    def _summarise(self, results: dict[str, Any], sync: str | None) -> None:
        names = ("val/jaccard", "val/accuracy", "val/macro_f1", "test/accuracy")
        folder = shlex.quote(str(self.folder))
        lines = {
            "Scores": "  ".join(f"{name} {results[name]:.4f}" for name in names if name in results),
            "Using": results["stand_ins"],
            "Saved": f"{folder}, after {results['train_seconds']:.0f} s of training",
            "Next": f'tse predict -m {folder} "So cooooool"',
            "Upload": sync,
        }
        log.info("".join(f"\n{title:<8}{line}" for title, line in lines.items() if line))


def _assist(config: dict[str, Any], folder: Path) -> None:
    """The whole life of a further process on this node."""
    quieten()
    Job(config, folder).run()
