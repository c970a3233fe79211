"""One training job, from its configuration to a finished run folder."""

import json
import logging
import shlex
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from tse.datasets import SAMPLE
from tse.downloads import locked
from tse.errors import InputError
from tse.files import atomic_write
from tse.inputs.vectors import VectorsUnavailable, WordVectors, load_vectors
from tse.runs.scoring import metrics, unknown_words
from tse.tables.frames import write_table
from tse.training.config import DEFAULT_VECTORS, Config, Features
from tse.training.data.corpus import Corpus, load_corpus
from tse.training.devices.hardware import Hardware, no_gpu_reason
from tse.training.devices.ranks import global_rank, run_ranks, started_as_rank
from tse.training.leakage import vectors_run
from tse.training.learner import Learner, Outcome
from tse.training.network_learner import NetworkLearner, Recipe
from tse.training.run_folder import RunRecord
from tse.training.tracking.console import quieten
from tse.training.tracking.loggers import Loggers, log_results

_NO_GLOVE = "embeddings learned from scratch (no GloVe)"

log = logging.getLogger("tse")


class Job:
    """Construction finds and checks all that the job needs, and leaves its folder untouched.

    What it finds out, and a resumed run must keep, goes in `record`.
    """

    def __init__(
        self,
        config: Config,
        record: RunRecord,
        folder: Path,
        typed: Collection[str] = (),
        sweep: Path | None = None,
    ) -> None:
        """`typed` are the keys that were set on the command line. `sweep` is a sweep's folder."""
        self.config, self.record, self.folder, self.sweep = config, record, folder, sweep
        self.stand_ins: list[str] = []
        self.vectors: WordVectors | None = None
        self.loggers = Loggers(config)
        self.learner = self._baseline(config.features) if config.features else self._network(typed)

    def run(self) -> dict[str, Any]:
        """Train, fill the run's folder, and return what metrics.json holds."""
        config, corpus, hardware = self.config, self.corpus, self.hardware
        if hardware.devices > 1 and not started_as_rank():
            del self.learner  # each rank makes its own
            return run_ranks(hardware.devices, partial(_run_rank, config, self.record, self.folder))
        validating = f"validating on {len(corpus.validation):,}"
        log.info(
            f"Training {config.model.name} on {len(corpus.train):,} tweets ({hardware.device_name},"
            f" {hardware.precision}), {validating if len(corpus.validation) else 'no validation'}."
        )
        if global_rank() > 0:
            return self._results(self.learner.fit(self.folder, []))
        with self.loggers.started(self.record, self.folder) as loggers:
            is_offline = any(getattr(each, "offline", False) for each in loggers)
            if is_offline and not config.logger.options.get("mode"):
                self.stand_ins.append("an offline W&B run")
            outcome = self.learner.fit(self.folder, loggers)
            results = self._results(outcome)
            self._save(outcome, results)
            self._summarise(results)
            log_results(
                loggers,
                results,
                predictions=outcome.validation,
                labels=corpus.labels,
                with_tweets=corpus.public or config.logger.upload_tweets,
            )
        return results

    def _baseline(self, features: Features) -> Learner:
        # Here, so that networks don't wait for scikit-learn's import.
        from tse.training.baseline_learner import BaselineLearner, check_baseline

        check_baseline(self.config, features)
        self.hardware = Hardware("cpu", 1, "32-true")
        self.corpus = self._load_corpus()
        if "glove" in features.name:
            self.vectors = self._load_vectors()
            if not self.config.model.options.get("vectors"):
                self._stand_in("word2vec (no vectors)", "model.vectors=null, so training word2vec.")
        return BaselineLearner(self.config, features, self.corpus, self.vectors)

    def _network(self, typed: Collection[str]) -> Learner:
        recipe = Recipe(self.config, typed)
        self.hardware = self._choose_hardware(recipe.network.gains_from_cpu_bf16)
        self.corpus = self._load_corpus()
        if not self.config.init:
            self.vectors = self._load_vectors()
        return NetworkLearner(recipe, self.corpus, self.vectors, self.hardware)

    def _stand_in(self, name: str, reason: str) -> None:
        self.stand_ins.append(name)
        log.info(reason)

    def _choose_hardware(self, cpu_bf16: bool) -> Hardware:
        asked = self.config.trainer
        hardware = Hardware.choose(
            gpus=asked.gpus,
            accelerator=asked.accelerator,
            devices=asked.devices,
            precision=asked.precision,
            cpu_bf16=cpu_bf16,
        )
        if asked.gpus and asked.accelerator == "auto" and hardware.accelerator == "cpu":
            self._stand_in(
                "the CPU (no GPU)",
                f"No GPU, so training on the CPU: {no_gpu_reason()}.",
            )
        return hardware

    def _load_corpus(self) -> Corpus:
        corpus = load_corpus(self.config.data)
        split = corpus.fingerprint["split"]
        if self.record.split not in (None, split):
            raise InputError(
                f"The data has changed since {self.folder} began, so it can't be resumed."
            )
        self.record = replace(self.record, split=split)
        is_sample = corpus.source == SAMPLE
        data = self.config.data
        if not (data.dir or data.train or data.sources):  # so it is whatever could be found
            self._check_like_sweep(is_sample)
        if is_sample:
            self._stand_in(
                "the bundled sample (no Kaggle data)",
                "No Kaggle data, so using the bundled model-labelled sample. For real tweets, put "
                "Kaggle's train.csv in ./data or set KAGGLE_API_TOKEN.",
            )
        return corpus

    def _check_like_sweep(self, is_sample: bool) -> None:
        if is_sample != _first_answer(self.sweep, "sample", lambda: is_sample):
            raise InputError("Only some jobs of this sweep found Kaggle's data. Set data.dir.")

    def _load_vectors(self) -> WordVectors | None:
        if run := vectors_run(self.config):
            from tse.training.distil.encoder_vectors import encoder_vectors

            unlabelled = self.config.teacher.tweets
            return encoder_vectors(run, self.corpus, unlabelled, self.hardware.accelerator)
        if (source := self.config.model.options.get("vectors")) != "auto":
            return load_vectors(str(source)) if source else None
        if self.record.found_glove is False:  # a resumed run keeps its stand-in
            self.stand_ins.append(_NO_GLOVE)
            return None
        found = _first_answer(self.sweep, "glove", _has_glove)
        self.record = replace(self.record, found_glove=found)
        if found:
            return load_vectors(DEFAULT_VECTORS)
        self._stand_in(
            _NO_GLOVE,
            "GloVe can't be downloaded, so learning embeddings from scratch. If you have it, "
            f"pass model.vectors=path/to/{DEFAULT_VECTORS}.txt.",
        )
        return None

    def _results(self, outcome: Outcome) -> dict[str, Any]:
        results: dict[str, Any] = {}
        if outcome.validation is not None:
            results |= {f"val/{name}": each for name, each in metrics(outcome.validation).items()}
        if outcome.test is not None:
            results["test/accuracy"] = metrics(outcome.test)["accuracy"]
        if self.corpus.seen_in_test:
            results["test_posts_left_out"] = self.corpus.seen_in_test
        data = self.config.data
        return results | {
            "train_seconds": round(outcome.train_seconds, 1),
            "steps": outcome.steps,
            "model": self.config.model.name,
            "data": self.corpus.name,
            **({"fold": None, "val": data.val} if data.val else {"fold": data.fold}),
            "split": self.record.split,
            "vectors": self.vectors.name if self.vectors else None,
            "init": self.config.init,
            "device": self.hardware.device_name,
            "precision": self.hardware.precision,
            "stand_ins": ", ".join(self.stand_ins),
        }

    def _save(self, outcome: Outcome, results: dict[str, Any]) -> None:
        self.learner.save(self.folder)
        if outcome.validation is not None:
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


def _run_rank(config: Config, record: RunRecord, folder: Path) -> dict[str, Any]:
    quieten("ERROR")  # the process that started the ranks has said what it found
    job = Job(config, record, folder)
    quieten()
    return job.run()


def _has_glove() -> bool:
    try:
        load_vectors(DEFAULT_VECTORS)
    except VectorsUnavailable:
        return False
    return True


def _first_answer(sweep: Path | None, name: str, question: Callable[[], bool]) -> bool:
    """The answer that the sweep's first job got, so that all its jobs have the same stand-ins."""
    if sweep is None:
        return question()
    with locked(path := sweep / f".{name}.json"):
        if not path.exists():
            with atomic_write(path) as draft:
                draft.write_text(json.dumps(question()))
        return bool(json.loads(path.read_text()))
