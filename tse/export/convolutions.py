"""Convolutions in int8: matrix products over rows that were gathered from a sequence's states.

The states are rounded once, before each is gathered for its neighbours. Their scale is fixed at
export, so a post's result doesn't depend on the rest of its batch.
"""

from typing import NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tse.export.graph import WEIGHT_LIMIT, GraphWriter, rounded

_HEADROOM = 1.1  # beyond the largest state seen; a larger one is clipped


class Convolution(NamedTuple):
    product: onnx.NodeProto  # a Gemm with constant weights and biases
    moves: list[onnx.NodeProto]  # the steps, first to last, that only rearrange its input

    @property
    def states(self) -> str:
        return str(self.moves[0].input[0])


def find_convolutions(graph: onnx.GraphProto) -> list[Convolution]:
    makers = {node.output[0]: node for node in graph.node}
    constants = {each.name: each for each in graph.initializer}
    found = []
    for node in graph.node:
        if node.op_type != "Gemm" or sum(name in constants for name in node.input[1:]) != 2:
            continue
        moves: list[onnx.NodeProto] = []
        maker = makers.get(node.input[0])
        while maker and maker.op_type in ("Reshape", "Gather") and maker.input[0] in makers:
            moves.insert(0, maker)
            maker = makers[maker.input[0]]
        is_wide = min(constants[node.input[1]].dims) >= 32  # a narrow product is a final score
        if is_wide and any(move.op_type == "Gather" for move in moves):
            found.append(Convolution(node, moves))
    return found


def write_convolution(
    writer: GraphWriter, convolution: Convolution, graph: onnx.GraphProto, largest_state: float
) -> None:
    """Add nodes that give the convolution's output from its states."""
    product, step, middle = (
        convolution.product,
        np.float32(largest_state * _HEADROOM / 127),
        np.uint8(128),
    )
    values = writer.add("QuantizeLinear", convolution.states, step, middle)
    for move in convolution.moves:
        options = {each.name: helper.get_attribute_value(each) for each in move.attribute}
        values = writer.add(move.op_type, values, *move.input[1:], **options)
    # torch writes a linear layer's weights as [outputs, inputs].
    [weights] = (each for each in graph.initializer if each.name == product.input[1])
    integers, scales = rounded(numpy_helper.to_array(weights).T, axis=0, limit=WEIGHT_LIMIT)
    zeros = np.zeros(integers.shape[1], np.int8)
    inputs = values, integers, step, scales[0], middle, zeros, str(product.input[2])
    writer.add("MatMulIntegerToFloat", *inputs, output=product.output[0], contrib=True)
