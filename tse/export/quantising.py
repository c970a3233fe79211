"""An exported model in int8, with results that don't depend on the rest of the batch.

ONNX Runtime's own dynamic quantisation finds one scale for a whole batch of activations. Here
each token has its own, and the few huge features that transformers have are first scaled down.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from tse.arrays import Floats
from tse.inference.exported import ExportedModel
from tse.text.posts import Posts

_SMALLEST_MATRIX = 256 * 256  # below this, int8 saves neither time nor much space
# Products with larger weights overflow the 16-bit sums of CPUs that lack VNNI.
_WEIGHT_LIMIT = 63
_SMOOTHING = 0.5  # how much of a feature's size moves into the weights, as in SmoothQuant
_CONTRIB = "com.microsoft"


def quantise(model: ExportedModel, texts: Sequence[str]) -> ExportedModel:
    """Any few dozen `texts` will do to show which features of the activations are outliers."""
    network = onnx.load_from_string(model.graph)
    graph = network.graph
    large = {
        each.name: numpy_helper.to_array(each)
        for each in graph.initializer
        if each.data_type == onnx.TensorProto.FLOAT
        and len(each.dims) == 2
        and np.prod(each.dims) >= _SMALLEST_MATRIX
    }
    products = [node for node in graph.node if node.op_type == "MatMul" and node.input[1] in large]
    new = _Rewriter(_spreads(model, {node.input[0] for node in products}, texts))
    rewritten = {node.output[0] for node in products}
    for node in graph.node:
        if node.output[0] in rewritten:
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


def _spreads(
    model: ExportedModel, activations: set[str], texts: Sequence[str]
) -> dict[str, Floats]:
    """How large each feature of these activations usually is."""
    if not (names := sorted(activations)):
        return {}
    probe = onnx.load_from_string(model.graph)
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = onnxruntime.InferenceSession(probe.SerializeToString())
    batch = model.featuriser(Posts.cut(texts)).batch(np.arange(len(texts)))
    values = session.run(names, {each.name: batch[each.name] for each in session.get_inputs()})
    return {
        name: abs(each).reshape(-1, each.shape[-1]).max(0).clip(1e-3) ** _SMOOTHING
        for name, each in zip(names, values, strict=True)
    }


class _Rewriter:
    def __init__(self, spreads: dict[str, Floats]) -> None:
        self.spreads = spreads
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.rounded: dict[str, tuple[str, str]] = {}  # by activation: its integers and scales

    def table(self, rows: Floats) -> str:
        """Embeddings stored in int8. The runtime restores them to floats once, on loading."""
        integers, scales = _round(rows, axis=1, limit=127)
        return self._add("Mul", self._add("Cast", integers, to=onnx.TensorProto.FLOAT), scales)

    def product(self, activations: str, weights: Floats, output: str) -> None:
        one, middle, spread = np.float32(1), np.uint8(128), self.spreads[activations]
        if activations not in self.rounded:  # query, key and value share theirs
            even = self._add("Mul", activations, 1 / spread)
            largest = self._add("ReduceMax", self._add("Abs", even), np.array([-1]))
            steps = self._add("Div", self._add("Max", largest, np.float32(1e-9)), np.float32(127))
            scaled = self._add("Mul", even, self._add("Reciprocal", steps))
            self.rounded[activations] = self._add("QuantizeLinear", scaled, one, middle), steps
        tokens, steps = self.rounded[activations]
        integers, scales = _round(weights * spread[:, None], axis=0, limit=_WEIGHT_LIMIT)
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
