"""`tse export`: a trained network for ONNX Runtime, in int8 where that holds its score."""

from pathlib import Path

from tse.datasets import SAMPLE
from tse.errors import InputError
from tse.export.quantising import quantise
from tse.export.restoring import restorable
from tse.export.tracing import trace
from tse.inference.exported import ExportedModel
from tse.inference.model import Model
from tse.inference.predictor import Predictor
from tse.loading import open_model
from tse.models.runtime import TORCH_FOLDER, TorchModel
from tse.runs.scoring import metrics, predictions_for
from tse.tables.frames import read_table

_ALLOWED_LOSS = {"jaccard": 0.002, "accuracy": 0.003}


def run(*, folder: Path, target: Path, precision: str) -> None:
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target} already exists. Choose a new folder.")
    model = open_model(folder)
    if isinstance(model, TorchModel):
        exported = restorable(trace(model), model.network)
    elif isinstance(model, ExportedModel) and (folder / TORCH_FOLDER).is_dir():
        exported = model  # the run of a network from outside tse, which is traced already
    else:
        raise InputError(f"{folder} needs no export: it already runs without torch.")
    used = "fp32"
    if precision != "fp32":
        small = quantise(exported, list(read_table(SAMPLE, expect=["text"]).text))
        if precision == "int8" or _holds_its_score(small, model, folder):
            exported, used = small, "int8"
    exported.save(target)
    megabytes = sum(file.stat().st_size for file in target.iterdir()) / 1e6
    print(f"Wrote {target} ({used}, {megabytes:.1f} MB).")


def _holds_its_score(small: Model, original: Model, run: Path) -> bool:
    if not (path := run / "predictions.csv").exists():
        print(f"{run} has no validation rows to try int8 on. To insist, add --precision int8.")
        return False
    rows = read_table(path, expect=["textID"])
    print(f"Trying int8 on the run's {len(rows):,} validation tweets.", flush=True)
    head = next(iter(original.card.heads), None)  # the rows are its first source's
    before, after = (
        metrics(predictions_for(Predictor([each], head=head), rows)) for each in (original, small)
    )
    names = [name for name in _ALLOWED_LOSS if name in before]
    for name in names:
        print(f"  {name:<9} {before[name]:.4f} in fp32, {after[name]:.4f} in int8")
    return all(before[name] - after[name] <= _ALLOWED_LOSS[name] for name in names)
