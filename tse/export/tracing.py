"""A torch network as an fp32 ONNX graph that takes any batch size and length."""

import io
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from torch import Tensor, nn

from tse.errors import InputError
from tse.inference.exported import ExportedModel
from tse.models.runtime import TorchModel
from tse.text.posts import Posts

# Of unequal lengths, so that the traced code is the one that handles padding.
_EXAMPLES = ["So cool", "This is not quite what I hoped for!"]
_OUTPUT_AXES = {"labels": {0: "B"}, "spans": {0: "B", 2: "W", 3: "W"}, "features": {0: "B"}}
_LARGEST_BYTES = 2**31 - 2**25  # a protobuf's limit, less room for the graph itself


class _Positional(nn.Module):
    """The exporter passes arguments by position, and takes no None among the results."""

    def __init__(self, model: TorchModel, inputs: list[str], outputs: list[str]) -> None:
        super().__init__()
        self.network, self.inputs, self.outputs = model.network, inputs, outputs

    def forward(self, *arrays: Tensor) -> tuple[Tensor, ...]:
        scores = self.network(**dict(zip(self.inputs, arrays, strict=True)))
        return tuple(getattr(scores, name) for name in self.outputs)


def trace(model: TorchModel) -> ExportedModel:
    size = sum(weight.nbytes for weight in model.network.state_dict().values())
    if size > _LARGEST_BYTES:
        raise InputError(
            f"The model has {size / 1e9:.1f} GB of weights, and an ONNX file holds "
            f"{_LARGEST_BYTES / 1e9:.1f} GB. Predict with the run itself, or distil it with "
            "experiment=distilled and export the student."
        )
    batch = model.featuriser(Posts.cut(_EXAMPLES)).batch(np.arange(len(_EXAMPLES)))
    axes = {name: {n: f"{name}_{n}" for n in range(each.ndim)} for name, each in batch.items()}
    given = model.logits(batch)._asdict()
    outputs = {name: each for name, each in _OUTPUT_AXES.items() if given[name] is not None}
    graph = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            _Positional(model, list(batch), list(outputs)).eval(),
            tuple(map(torch.from_numpy, batch.values())),
            graph,  # type: ignore[arg-type]
            input_names=list(batch),
            output_names=list(outputs),
            dynamic_axes=axes | outputs,
            opset_version=20,
            dynamo=False,  # the newer exporter fixes an LSTM's output length at the example's
        )
    card = replace(
        model.card, runtime="onnx", settings=model.card.settings | {"reads": model.featuriser.reads}
    )
    return ExportedModel(card, model.featuriser, _with_constants_folded(graph.getvalue()))


def _with_constants_folded(graph: bytes) -> bytes:
    options = onnxruntime.SessionOptions()
    # The higher levels write operations that are particular to this machine.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.log_severity_level = 3
    with tempfile.TemporaryDirectory() as folder:
        options.optimized_model_filepath = str(path := Path(folder) / "folded.onnx")
        # `quantise` looks for MatMul, which this fusion would turn into Gemm.
        onnxruntime.InferenceSession(graph, options, disabled_optimizers=["MatMulAddFusion"])
        return path.read_bytes()
