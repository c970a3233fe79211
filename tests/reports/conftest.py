import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from tse.cli import main
from tse.datasets import SAMPLE
from tse.inference.answers import Answers
from tse.inference.card import ModelCard
from tse.runs.scoring import label_columns, metrics, span_columns
from tse.tables.examples import Columns, read_examples
from tse.tables.frames import write_table


@pytest.fixture(scope="session")
def sample():
    return read_examples(SAMPLE, Columns())


@pytest.fixture
def report(tmp_path):
    """Run `tse report`, and return the page that it wrote."""

    def make(*arguments) -> Path:
        main(["report", *map(str, arguments), "-o", str(tmp_path / "report.html")])
        return tmp_path / "report.html"

    return make


@pytest.fixture
def write_run(tmp_path, sample):
    """Write the folder of a run whose first `wrong` labels are wrong.

    Its spans, if it has any, are the `start` and `end` columns or else the whole tweet.
    """

    def write(
        name="run",
        rows=None,
        *,
        wrong=10,
        fold=0,
        model=None,
        features=None,
        spans=False,
        shifted=False,
        validated=True,
        results=None,
        files=None,
    ) -> Path:
        rows = sample[fold::10] if rows is None else rows
        labels = sorted(set(rows.sentiment))
        guesses = pd.Index(labels).get_indexer(rows.sentiment) + (np.arange(len(rows)) < wrong)
        scores = np.random.default_rng(0).random((len(rows), len(labels)))
        scores[np.arange(len(rows)), guesses % len(labels)] += 1
        has_words = (rows.text.str.strip() != "").to_numpy()[:, None]
        ranges = np.c_[rows.get("start", [0] * len(rows)), rows.get("end", rows.text.str.len())]
        answers = Answers(has_words * scores / scores.sum(1, keepdims=True), None, None, None)
        table = rows.assign(**label_columns(answers, labels))
        table = table.assign(**span_columns(rows, ranges, ranges)) if spans else table

        folder = tmp_path / "runs" / name
        (folder / "model").mkdir(parents=True)
        model = model or {"name": "bilstm_crf"}
        ModelCard(model["name"], labels, spans, shifted, {}, {}).save(folder / "model")
        config = {"model": model, "data": {"fold": fold}, "run": {"id": name}}
        config |= {"features": features} if features else {}
        (folder / "config.yaml").write_text(yaml.safe_dump(config))
        table = table.assign(unknown_words=np.arange(len(rows)) % 2).reset_index(names="line")
        if validated:
            write_table(table, folder / "predictions.csv")
        summary = {f"val/{key}": score for key, score in metrics(table).items() if validated} | {
            "train_seconds": 1.5,
            "data": "sample",
            "fold": fold,
            "split": f"fold {fold}",
            "vectors": None,
            "device": "cpu",
            "precision": "32-true",
            "stand_ins": "",
        }
        for file, content in {"metrics.json": summary | (results or {}), **(files or {})}.items():
            (folder / file).write_text(json.dumps(content))
        return folder

    return write
