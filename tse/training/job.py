"""One training job, from its configuration to a finished run folder."""

import json
import logging
import shlex
import signal
from functools import partial
from pathlib import Path
from typing import Any

from tse.datasets import SAMPLE
from tse.files import atomic_write, expanded
from tse.inputs.vectors import VectorsUnavailable, WordVectors, load_vectors
from tse.models.base import network_type
from tse.runs.scoring import metrics, unknown_words
from tse.tables.frames import write_table
from tse.training.data.corpus import Corpus, load_corpus
from tse.training.devices.hardware import Hardware, global_rank, local_ranks
from tse.training.learner import Learner, Outcome
from tse.training.network_learner import NetworkLearner
from tse.training.tracking.console import quieten
from tse.training.tracking.loggers import log_results, tracked

DEFAULT_VECTORS = "glove.6B.50d"
_NO_GLOVE = "embeddings learned from scratch (no GloVe)"

log = logging.getLogger("tse")


class Job:
    """Construction finds and checks all that the job needs, and leaves its folder untouched."""

    learner: Learner

    def __init__(self, config: dict[str, Any], folder: Path) -> None:
        self.config, self.folder, self.kind = config, folder, config["model"]["name"]
        self.stand_ins: list[str] = []
        if features := config.get("features"):
            # Here, so that networks don't wait for scikit-learn's import.
            from tse.training.baseline_learner import BaselineLearner, check_pairing

            check_pairing(self.kind, features)
            self.hardware = Hardware("cpu", 1, "32-true")
            self.corpus = self._load_corpus()
            self.vectors = self._load_vectors() if "glove" in features["name"] else None
            if "glove" in features["name"] and not config["model"]["vectors"]:
                self._stand_in("word2vec (no vectors)", "model.vectors=null, so training word2vec.")
            self.learner = BaselineLearner(config, self.corpus, self.vectors)
        else:
            self.hardware = self._choose_hardware()
            self.corpus = self._load_corpus()
            self.vectors = None if config["init"] else self._load_vectors()
            self.learner = NetworkLearner(config, self.corpus, self.vectors, self.hardware)

    def run(self) -> dict[str, Any]:
        """Train, fill the run's folder, and return what metrics.json holds."""
        corpus, hardware = self.corpus, self.hardware
        log.info(
            f"Training {self.kind} on {len(corpus.train):,} tweets ({hardware.device_name}, "
            f"{hardware.precision}), validating on {len(corpus.validation):,}."
        )
        with local_ranks(hardware.devices, partial(_assist, self.config, self.folder)):
            if global_rank() > 0:
                return self._results(self.learner.fit(self.folder, None))
            with tracked(self.config, self.folder) as logger:
                if getattr(logger, "offline", False) and not self.config["logger"]["mode"]:
                    self.stand_ins.append("an offline W&B run")
                outcome = self.learner.fit(self.folder, logger)
                results = self._results(outcome)
                self._save(outcome, results)
                self._summarise(results)
                with_tweets = corpus.public or self.config["logger"].get("upload_tweets")
                log_results(logger, results, outcome.validation, corpus.labels, with_tweets)
        return results

    def _stand_in(self, name: str, reason: str) -> None:
        self.stand_ins.append(name)
        log.info(reason)

    def _choose_hardware(self) -> Hardware:
        options = self.config["trainer"]
        hardware = Hardware.choose(
            **{name: options[name] for name in ("gpus", "accelerator", "devices", "precision")},
            cpu_bf16=network_type(self.kind).gains_from_cpu_bf16,
        )
        if options["gpus"] and options["accelerator"] == "auto" and hardware.accelerator == "cpu":
            self._stand_in(
                "the CPU (no GPU)",
                "No GPU, so training on the CPU. A GPU needs a CUDA build of torch.",
            )
        return hardware

    def _load_corpus(self) -> Corpus:
        corpus = load_corpus(**self.config["data"])
        if corpus.source == SAMPLE:
            self._stand_in(
                "the bundled sample (no Kaggle data)",
                "No Kaggle data, so using the bundled model-labelled sample. For real tweets, put "
                "Kaggle's train.csv in ./data or set KAGGLE_API_TOKEN.",
            )
        return corpus

    def _load_vectors(self) -> WordVectors | None:
        source = self.config["model"].get("vectors")
        if source and expanded(Path(str(source))).is_dir():
            from tse.training.distil.encoder_vectors import encoder_vectors

            unlabelled = self.config.get("teacher", {}).get("tweets")
            return encoder_vectors(str(source), self.corpus, unlabelled, self.hardware.accelerator)
        if source != "auto":
            return load_vectors(str(source)) if source else None
        if self.config["run"].get("without_glove"):  # a resumed run keeps its stand-in
            self.stand_ins.append(_NO_GLOVE)
            return None
        try:
            vectors = load_vectors(DEFAULT_VECTORS)
        except VectorsUnavailable:
            self.config["run"]["without_glove"] = True
            self._stand_in(
                _NO_GLOVE,
                "GloVe can't be downloaded, so learning embeddings from scratch. If you have it, "
                f"pass model.vectors=path/to/{DEFAULT_VECTORS}.txt.",
            )
            return None
        self.config["model"]["vectors"] = DEFAULT_VECTORS  # so that resuming insists on them
        return vectors

    def _results(self, outcome: Outcome) -> dict[str, Any]:
        results = {f"val/{name}": score for name, score in metrics(outcome.validation).items()}
        if outcome.test is not None:
            results["test/accuracy"] = metrics(outcome.test)["accuracy"]
        return results | {
            "train_seconds": round(outcome.train_seconds, 1),
            "model": self.kind,
            "data": self.corpus.name,
            "fold": self.config["data"]["fold"],
            "split": self.corpus.fingerprint["split"],
            "vectors": self.vectors.name if self.vectors else None,
            "init": self.config.get("init"),
            "device": self.hardware.device_name,
            "precision": self.hardware.precision,
            "stand_ins": ", ".join(self.stand_ins),
        }

    def _save(self, outcome: Outcome, results: dict[str, Any]) -> None:
        self.learner.save(self.folder / "model")
        unknown = unknown_words(outcome.validation.text, self.corpus.train.text)
        table = outcome.validation.assign(unknown_words=unknown).reset_index(names="line")
        write_table(table, self.folder / "predictions.csv")
        # metrics.json comes last, so that it marks a finished run.
        for name, content in (outcome.json_files | {"metrics.json": results}).items():
            with atomic_write(self.folder / name) as draft:
                draft.write_text(json.dumps(content, indent=2) + "\n")

    def _summarise(self, results: dict[str, Any]) -> None:
        names = ("val/jaccard", "val/accuracy", "val/macro_f1", "test/accuracy")
        folder = shlex.quote(str(self.folder))
        lines = {
            "Scores": "  ".join(f"{name} {results[name]:.4f}" for name in names if name in results),
            "Using": results["stand_ins"],
            "Saved": f"{folder}, after {results['train_seconds']:.0f} s of training",
            "Next": f'tse predict -m {folder} "So cooooool"',
        }
        log.info("".join(f"\n{title:<8}{line}" for title, line in lines.items() if line))


def _assist(config: dict[str, Any], folder: Path) -> None:
    """The whole life of a further process on this node."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for rank 0 to act on
    quieten()
    Job(config, folder).run()
