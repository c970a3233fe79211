"""Starting a Weights & Biases run, and the tables that end one."""

import html
import logging
import os
from pathlib import Path
from typing import Any

import pandas as pd
import wandb

from tse.runs.scoring import confusion

_TABLE_ROWS = 25

log = logging.getLogger("tse")


def start_run(config: dict[str, Any], folder: Path) -> wandb.Run:
    options, identity = config["logger"], config["run"]
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")

    def start(mode: Any) -> wandb.Run:
        return wandb.init(
            project=options["project"],
            entity=options["entity"],
            tags=options["tags"],
            id=identity["id"],
            name=identity["name"],
            group=identity["group"],
            job_type=config["model"]["name"],
            config=config,
            dir=folder,
            mode=mode,
            resume="allow" if mode == "online" else None,
            # The console can show tweets, and a code diff can hold anything.
            settings=wandb.Settings(silent=True, console="off", save_code=False, init_timeout=30),
        )

    mode = options["mode"] or wandb.setup(wandb.Settings(silent=True)).settings.mode
    if mode != "online":
        return start(mode)
    try:
        if wandb.login(prompt=False, verify=False):
            run = start(mode)
            log.info(f"W&B: {run.url}")
            return run
        log.info("No W&B key, so the run is logged offline. `wandb login` changes that.")
    except wandb.errors.Error as error:
        log.warning(f"W&B can't be reached, so the run is logged offline: {error}")
    return start("offline")


def log_tables(
    run: wandb.Run,
    scores: dict[str, float],
    predictions: pd.DataFrame,
    labels: list[str],
    with_tweets: bool,
) -> None:
    counts = confusion(predictions, labels).rename_axis(index="Actual", columns="Predicted")
    cells = counts.melt(value_name="nPredictions", ignore_index=False).reset_index()
    matrix = wandb.plot_table(
        "wandb/confusion_matrix/v1",
        wandb.Table(dataframe=cells),
        fields={field: field for field in cells.columns},
        string_fields={"title": "Confusion matrix"},
    )
    run.log(scores | {"val/confusion_matrix": matrix})
    if with_tweets:
        run.log({"val/predictions": _extremes(predictions)})
    else:
        log.info("No tweets were logged to W&B. logger.upload_tweets=true adds a table of them.")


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
