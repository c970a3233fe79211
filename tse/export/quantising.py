"""An exported model in int8, with results that don't depend on the rest of the batch.

ONNX Runtime's own dynamic quantisation finds one scale for a whole batch of activations. Here
each token has its own, and the few huge features that transformers have are first scaled down.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper

from tse.arrays import Floats
from tse.export.convolutions import find_convolutions, write_convolution
from tse.export.graph import WEIGHT_LIMIT, GraphWriter, rounded
from tse.inference.exported import ExportedModel
from tse.text.posts import Posts

_SMALLEST_MATRIX = 256 * 256  # below this, a scale for each token costs more than int8 saves
_SMOOTHING = 0.5  # how much of a feature's size moves into the weights, as in SmoothQuant
_TEXTS_FOR_OUTLIERS = 32


def quantise(model: ExportedModel, texts: Sequence[str]) -> ExportedModel:
    """Any few hundred `texts` will do to show how large the activations are."""
    network = onnx.load_from_string(model.graph)
    graph = network.graph
    large = {
        each.name: numpy_helper.to_array(each)
        for each in graph.initializer
        if each.data_type == onnx.TensorProto.FLOAT
        and len(each.dims) == 2
        and np.prod(each.dims) >= _SMALLEST_MATRIX
    }
    products = {
        node.output[0]: node.input[0]
        for node in graph.node
        if node.op_type == "MatMul" and node.input[1] in large
    }
    convolutions = {each.product.output[0]: each for each in find_convolutions(graph)}
    states = _largest_values(model, {each.states for each in convolutions.values()}, texts)
    writer = _Int8Writer(
        _largest_values(model, set(products.values()), texts[:_TEXTS_FOR_OUTLIERS])
    )
    for node in graph.node:
        if convolution := convolutions.get(node.output[0]):
            write_convolution(writer, convolution, graph, states[convolution.states].max())
        elif node.output[0] in products:
            writer.product(node.input[0], large[node.input[1]], node.output[0])
        elif _takes_rows(node) and node.input[0] in large:
            writer.look_up(large[node.input[0]], node.input[1], node.output[0])
        else:
            writer.nodes.append(node)
    writer.replace_graph(network)
    card = replace(model.card, rounds_activations=bool(products))
    return ExportedModel(card, model.featuriser, network.SerializeToString())


def _takes_rows(node: onnx.NodeProto) -> bool:
    return node.op_type == "Gather" and all(axis.i == 0 for axis in node.attribute)


def _largest_values(
    model: ExportedModel, activations: Collection[str], texts: Sequence[str]
) -> dict[str, Floats]:
    """The largest size that each feature of these activations has on the texts."""
    if not (names := sorted(activations)):
        return {}
    probe = onnx.load_from_string(model.graph)
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = onnxruntime.InferenceSession(probe.SerializeToString())
    batch = model.featuriser(Posts.cut(texts)).batch(np.arange(len(texts)))
    values = session.run(names, {each.name: batch[each.name] for each in session.get_inputs()})
    return {
        name: abs(each).reshape(-1, each.shape[-1]).max(0).clip(1e-3)
        for name, each in zip(names, values, strict=True)
    }


class _Int8Writer(GraphWriter):
    def __init__(self, largest_values: dict[str, Floats]) -> None:
        super().__init__()
        self._largest_values = largest_values
        self._rounded: dict[str, tuple[str, str]] = {}  # by activation: its integers and scales

    def look_up(self, table: Floats, rows: str, output: str) -> None:
        """Only the rows that are asked for become floats, as the whole table would load slowly."""
        integers, scale = rounded(table, axis=None, limit=127)
        values = self.add("Gather", integers, rows)
        self.add("DequantizeLinear", values, scale.squeeze(), output=output)

    def product(self, activations: str, weights: Floats, output: str) -> None:
        one, middle = np.float32(1), np.uint8(128)
        spread = self._largest_values[activations] ** _SMOOTHING
        if activations not in self._rounded:  # query, key and value share theirs
            even = self.add("Mul", activations, 1 / spread)
            largest = self.add("ReduceMax", self.add("Abs", even), np.array([-1]))
            steps = self.add("Div", self.add("Max", largest, np.float32(1e-9)), np.float32(127))
            scaled = self.add("Mul", even, self.add("Reciprocal", steps))
            self._rounded[activations] = self.add("QuantizeLinear", scaled, one, middle), steps
        tokens, steps = self._rounded[activations]
        integers, scales = rounded(weights * spread[:, None], axis=0, limit=WEIGHT_LIMIT)
        sums = self.add(
            "MatMulIntegerToFloat", tokens, integers, one, scales[0], middle, contrib=True
        )
        self.add("Mul", sums, steps, output=output)
