"""Writing an ONNX graph anew, node by node."""

from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tse.arrays import Floats

# Products with larger weights overflow the 16-bit sums of CPUs that lack VNNI.
WEIGHT_LIMIT = 63
_CONTRIB = "com.microsoft"


class GraphWriter:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def add(
        self,
        operation: str,
        *inputs: str | np.ndarray | np.generic,
        output: str | None = None,
        contrib: bool = False,
        **options: Any,
    ) -> str:
        """Add a node, whose inputs are names or constants, and return its output's name.

        `contrib` says that the operation is ONNX Runtime's own.
        """
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output, domain = output or f"int8/{len(self.nodes)}", _CONTRIB if contrib else None
        self.nodes.append(helper.make_node(operation, names, [output], domain=domain, **options))
        return output

    def replace_graph(self, network: onnx.ModelProto) -> None:
        """Give the network these nodes, less those that nothing needs any longer."""
        graph = network.graph
        needed, nodes = {each.name for each in graph.output}, []
        for node in reversed(self.nodes):
            if needed.intersection(node.output):
                needed.update(node.input)
                nodes.append(node)
        constants = [each for each in (*graph.initializer, *self._constants) if each.name in needed]
        new = helper.make_graph(nodes[::-1], graph.name, graph.input, graph.output, constants)
        graph.CopyFrom(new)
        if _CONTRIB not in (each.domain for each in network.opset_import):
            network.opset_import.append(helper.make_opsetid(_CONTRIB, 1))

    def _constant(self, value: np.ndarray | np.generic) -> str:
        name = f"int8/constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name


def rounded(matrix: Floats, *, axis: int | None, limit: int) -> tuple[np.ndarray, Floats]:
    """Integers within ±`limit`, and the scales that restore them.

    Values share a scale along `axis`, or throughout the matrix if that is None.
    """
    scales = abs(matrix).max(axis, keepdims=True).clip(1e-12) / limit
    return (matrix / scales).round().astype(np.int8), scales
