"""An exported model in int8, with results that don't depend on the rest of the batch.

ONNX Runtime's own dynamic quantisation finds one scale for a whole batch of activations. Here
each token has its own, which also loses less to the outliers that transformers produce.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tse.arrays import Floats
from tse.inference.exported import ExportedModel

_SMALLEST_MATRIX = 256 * 256  # below this, int8 saves neither time nor much space
# Products with larger weights overflow the 16-bit sums of CPUs that lack VNNI.
_WEIGHT_LIMIT = 63
_CONTRIB = "com.microsoft"


def quantise(model: ExportedModel) -> ExportedModel:
    network = onnx.load_from_string(model.graph)
    graph = network.graph
    large = {
        each.name: numpy_helper.to_array(each)
        for each in graph.initializer
        if each.data_type == onnx.TensorProto.FLOAT
        and len(each.dims) == 2
        and np.prod(each.dims) >= _SMALLEST_MATRIX
    }
    new = _Rewriter()
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in large:
            new.product(node.input[0], large[node.input[1]], node.output[0])
            continue
        if node.op_type == "Gather" and node.input[0] in large:
            node.input[0] = new.table(large[node.input[0]])
        new.nodes.append(node)

    used = {name for node in new.nodes for name in node.input}
    constants = [each for each in (*graph.initializer, *new.constants) if each.name in used]
    graph.CopyFrom(helper.make_graph(new.nodes, graph.name, graph.input, graph.output, constants))
    if _CONTRIB not in (each.domain for each in network.opset_import):
        network.opset_import.append(helper.make_opsetid(_CONTRIB, 1))
    card = replace(model.card, rounds_activations=bool(new.rounded))
    return ExportedModel(card, model.featuriser, network.SerializeToString())


class _Rewriter:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.rounded: dict[str, tuple[str, str]] = {}  # by activation: its integers and scales

    def table(self, rows: Floats) -> str:
        """Embeddings stored in int8. The runtime restores them to floats once, on loading."""
        integers, scales = _round(rows, axis=1, limit=127)
        return self._add("Mul", self._add("Cast", integers, to=onnx.TensorProto.FLOAT), scales)

    def product(self, activations: str, weights: Floats, output: str) -> None:
        one, middle = np.float32(1), np.uint8(128)
        if activations not in self.rounded:  # query, key and value share theirs
            largest = self._add("ReduceMax", self._add("Abs", activations), np.array([-1]))
            steps = self._add("Div", self._add("Max", largest, np.float32(1e-9)), np.float32(127))
            scaled = self._add("Mul", activations, self._add("Reciprocal", steps))
            self.rounded[activations] = self._add("QuantizeLinear", scaled, one, middle), steps
        tokens, steps = self.rounded[activations]
        integers, scales = _round(weights, axis=0, limit=_WEIGHT_LIMIT)
        sums = self._add(
            "MatMulIntegerToFloat", tokens, integers, one, scales[0], middle, domain=_CONTRIB
        )
        self.nodes.append(helper.make_node("Mul", [sums, steps], [output]))

    def _add(self, operation: str, *inputs: str | np.ndarray | np.generic, **options: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"int8/{len(self.nodes)}"
        self.nodes.append(helper.make_node(operation, names, [output], **options))
        return output

    def _constant(self, value: np.ndarray | np.generic) -> str:
        name = f"int8/constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name


def _round(matrix: Floats, *, axis: int, limit: int) -> tuple[np.ndarray, Floats]:
    scales = abs(matrix).max(axis, keepdims=True).clip(1e-12) / limit
    return (matrix / scales).round().astype(np.int8), scales
