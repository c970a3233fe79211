"""`tse dashboard`: a W&B workspace for comparing runs, as code."""

from typing import Any

import wandb

from tse.errors import InputError


def workspace(entity: str, project: str) -> Any:
    try:
        import wandb_workspaces.reports.v2 as panels
        import wandb_workspaces.workspaces as workspaces
    except ImportError as error:
        raise InputError("The dashboard needs wandb-workspaces, from the sweeps extra.") from error

    def curves(*names: str) -> list[Any]:
        return [panels.LinePlot(title=name, x="trainer/global_step", y=[name]) for name in names]

    score = panels.SummaryMetric("val/jaccard")
    knobs = ("optimizer.lr", "model.hidden_size", "model.dropout", "loss.adversarial")
    axes = [
        panels.ParallelCoordinatesPlotColumn(metric=each)
        for each in (*map(panels.Config, knobs), score)
    ]
    sections = {
        "Scores": curves("val/jaccard", "val/accuracy", "val/macro_f1"),
        "Sweep": [
            panels.BarPlot(title="Final Jaccard", metrics=[score]),
            panels.ScatterPlot(
                title="Score for cost", x=panels.SummaryMetric("train_seconds"), y=score
            ),
            panels.ParallelCoordinatesPlot(title="Settings", columns=axes),
        ],
        "Jaccard by sentiment": curves(
            "val/jaccard_negative", "val/jaccard_neutral", "val/jaccard_positive"
        ),
        "Training": curves("train/loss", "train/lr", "train/tweets_per_second"),
        "Predictions": [panels.WeavePanelSummaryTable(table_name="val/predictions")],
    }
    return workspaces.Workspace(
        entity=entity,
        project=project,
        name="tse",
        sections=[
            workspaces.Section(name=name, panels=each, is_open=True)
            for name, each in sections.items()
        ],
    )


def run(*, entity: str, project: str) -> None:
    if not wandb.login(prompt=False, verify=False):
        raise InputError("Saving a dashboard needs a W&B key. Run `wandb login` first.")
    try:
        print(workspace(entity, project).save().url)
    except wandb.errors.Error as error:
        raise InputError(f"W&B didn't save the dashboard: {error}") from error
