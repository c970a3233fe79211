"""A Weights & Biases run that loses nothing, and holds nothing up, when the server fails."""

import html
import logging
import os
import shlex
import textwrap
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import wandb
from pytorch_lightning.loggers import WandbLogger

from tse.errors import InputError
from tse.runs.scoring import confusion

# How long to wait for the server. What it hasn't taken by then stays on disk for `wandb sync`.
START_SECONDS, REPLY_SECONDS, FINISH_SECONDS = 10, 5, 15
_LONGEST_GROUP = 128
_STEP = "trainer/global_step"
_TABLE_ROWS = 25

log = logging.getLogger("tse")


class WandbRunLogger(WandbLogger):
    """Starts a run in `folder`: online if there is a key and the server answers, else offline.

    The other arguments are `wandb.init`'s. Always `close` it, or the next job would log into it.
    """

    def __init__(
        self,
        *,
        folder: Path,
        config: dict[str, Any],
        id: str,
        name: str,
        group: str,
        job_type: str,
        project: str,
        entity: str | None = None,
        tags: Sequence[object] = (),
        mode: str | None = None,
    ) -> None:
        if len(group := str(group)) > _LONGEST_GROUP:
            log.info(f"W&B takes only the first {_LONGEST_GROUP} characters of the group's name.")
        try:
            run = _start(
                mode,
                dir=folder,
                config=config,
                id=id,
                name=str(name),
                group=group[:_LONGEST_GROUP],
                job_type=job_type,
                project=str(project),
                entity=entity and str(entity),
                tags=[str(tag) for tag in tags],
            )
        except (ValueError, wandb.errors.UsageError) as error:
            raise InputError(f"W&B refuses the logger.* settings: {_reason(error)}") from error
        # Lightning sets the x axis only for a run that it starts itself.
        run.define_metric(_STEP)
        run.define_metric("*", step_metric=_STEP, step_sync=True)
        super().__init__(experiment=run)
        self.offline: bool = run.offline

    def log_results(
        self,
        results: dict[str, Any],
        predictions: pd.DataFrame | None,
        labels: list[str],
        with_tweets: bool,
    ) -> None:
        """The saved model's scores, its confusion matrix, and its best and worst predictions."""
        run = self.experiment
        run.log({name: value for name, value in results.items() if "/" in name})
        run.summary.update(results)
        if predictions is None:  # the run had no validation
            return

        matrix = _confusion_chart(predictions, labels)
        tables = {"val/confusion_matrix_table": matrix.table}
        logged: dict[str, Any] = {"val/confusion_matrix": matrix}
        if with_tweets:
            tables["val/predictions"] = logged["val/predictions"] = _extremes(predictions)
        else:
            log.info(
                "No tweets were logged to W&B. logger.upload_tweets=true adds a table of them."
            )
        try:
            if run.settings.mode == "online":
                wandb.Api(timeout=REPLY_SECONDS)  # fails sooner than logging a table would
            run.log(logged)
        except wandb.errors.Error:
            # A table that is bound already is saved as a plain file, which needs no server.
            for key, table in tables.items():
                if not table.is_bound():
                    table.bind_to_run(run, key, run.step)
            run.log(logged)

    def close(self, failed: bool = False) -> None:
        """End the run, and say how to upload whatever the server doesn't have."""
        run = self.experiment
        folder, service_log = Path(run.settings.sync_dir), Path(run.settings.log_internal)
        if run.disabled:
            run.finish()
            return
        try:
            run.finish(exit_code=int(failed))
            # After a refusal W&B stops uploading, finishes as usual, and says so only in its log.
            uploaded = not self.offline and b"fatal error" not in service_log.read_bytes()
        except TimeoutError:
            uploaded = False
        if uploaded:
            return
        # A resumed run has a part for each time that it ran.
        words = sorted(map(_shortest, {folder, *folder.parent.glob("offline-run-*")}))
        if not self.offline:
            log.warning("W&B stopped taking this run. All of it is on disk.")
            words.insert(0, "--include-online")
        log.info(f"Upload  wandb sync {shlex.join(words)}")


def _start(mode: Any, project: str, **options: Any) -> wandb.Run:
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    # The project is checked here, where its refusal can't be taken for an outage.
    settings = wandb.Settings(
        project=project,
        silent=True,
        # The console can show tweets, and a diff or the address of a remote can hold anything.
        console="off",
        save_code=False,
        disable_git=True,
        x_save_requirements=False,
        init_timeout=START_SECONDS,
        finish_timeout=FINISH_SECONDS,
        finish_timeout_raises=True,
    )
    start = partial(wandb.init, settings=settings, **options)
    usual_mode = _session().mode
    if (mode := mode or usual_mode) != "online":
        return start(mode=mode)  # type: ignore[arg-type]  # it takes its older modes too
    try:
        if wandb.login(prompt=False, verify=False):
            run = start(mode=mode, resume="allow")
            log.info(f"W&B: {run.url}")
            return run
        log.info("No W&B key, so the run is logged offline. `wandb login` changes that.")
    except wandb.errors.Error as error:
        log.warning(f"W&B didn't start the run, so it is logged offline: {_reason(error)}")
        wandb.teardown()  # or the run's ID would still be taken
        _session()
    return start(mode="offline")


def _session() -> wandb.Settings:
    """Set W&B up to print nothing itself, and return the settings that the user has made."""
    return wandb.setup(wandb.Settings(silent=True)).settings


def _reason(error: Exception) -> str:
    return textwrap.shorten(str(error), 200)


def _shortest(path: Path) -> str:
    """`os.path.relpath` would fail for a path on another of Windows' drives."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _confusion_chart(predictions: pd.DataFrame, labels: list[str]) -> Any:
    counts = confusion(predictions, labels).rename_axis(index="Actual", columns="Predicted")
    cells = counts.melt(value_name="nPredictions", ignore_index=False).reset_index()
    return wandb.plot_table(
        "wandb/confusion_matrix/v1",
        wandb.Table(dataframe=cells),
        fields={field: field for field in cells.columns},
        string_fields={"title": "Confusion matrix"},
    )


def _extremes(predictions: pd.DataFrame) -> wandb.Table:
    # Confident and right ranks highest, confident and wrong lowest.
    right = predictions.label == predictions.sentiment
    ranked = predictions.assign(merit=predictions.confidence.where(right, -predictions.confidence))
    ranked = ranked.sort_values([name for name in ("jaccard", "merit") if name in ranked])
    count = min(_TABLE_ROWS, len(ranked) // 2)
    shown = [name for name in ("selected_text", "span", "jaccard") if "span" in ranked]
    shown = ["textID", "text", "sentiment", "label", "confidence", *shown]
    rows: list[Any] = [
        [rank, wandb.Html(highlighted(row), inject=False), *row[shown]]
        for rank, part in (("worst", ranked.head(count)), ("best", ranked[::-1].head(count)))
        for _, row in part.iterrows()
    ]
    return wandb.Table(columns=["rank", "tweet", *shown], data=rows)


def highlighted(row: "pd.Series[Any]") -> str:
    """A tweet as HTML, with the predicted span marked."""
    text, start, end = row["text"], row.get("start", 0), row.get("end", 0)
    before, span, after = map(html.escape, (text[:start], text[start:end], text[end:]))
    return f'<meta charset="utf-8"><p>{before}<mark>{span}</mark>{after}</p>'
