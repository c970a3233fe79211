"""A `conv_span` export back as a torch network, so that it can be fine-tuned.

Nearly all of its weights are one table of words, which is read from the graph. The graph has the
few others only folded and rearranged, so a copy of those travels in the file's metadata.
"""

import base64
from dataclasses import replace

import onnx
import safetensors.torch
import torch
from onnx import numpy_helper

from tse.inference.exported import ExportedModel
from tse.models.base import Network
from tse.models.conv_span import ConvSpan
from tse.models.runtime import TorchModel

_KEY = "torch_layers"
_TABLE = ("embedding.vectors", "embedding.projection", "embedding.corrections")


def restorable(exported: ExportedModel, network: Network) -> ExportedModel:
    """The network's export with what `restored` needs, if it is a `conv_span`."""
    if type(network) is not ConvSpan:
        return exported
    weights = network.state_dict()
    layers = safetensors.torch.save({k: w.half() for k, w in weights.items() if k not in _TABLE})
    proto = onnx.load_from_string(exported.graph)
    proto.metadata_props.add(key=_KEY, value=base64.b64encode(layers).decode())
    return ExportedModel(exported.card, exported.featuriser, proto.SerializeToString())


def restored(exported: ExportedModel) -> TorchModel | None:
    """The torch model, with the table as its frozen vectors, or None if it isn't `restorable`."""
    proto = onnx.load_from_string(exported.graph)
    if not (layers := next((each.value for each in proto.metadata_props if each.key == _KEY), "")):
        return None
    settings = {name: each for name, each in exported.card.settings.items() if name != "reads"}
    size = settings["vector_size"] = settings["size"]
    network = ConvSpan.build(exported.featuriser, **settings)
    table = _table(proto.graph, [len(network.embedding.vectors), size])
    embedding = dict(zip(_TABLE, (table, torch.eye(size), torch.zeros_like(table)), strict=True))
    network.load_state_dict(safetensors.torch.load(base64.b64decode(layers)) | embedding)
    card = replace(exported.card, runtime="torch", settings=settings, rounds_activations=False)
    return TorchModel(card, network.eval())


def _table(graph: onnx.GraphProto, shape: list[int]) -> torch.Tensor:
    """The words' embeddings. In int8, the node that follows their lookup has their scale."""
    constants = {each.name: torch.tensor(numpy_helper.to_array(each)) for each in graph.initializer}
    readers = {node.input[0]: node for node in graph.node if node.input}
    name = next(each.name for each in graph.initializer if each.dims == shape)
    if constants[name].is_floating_point():
        return constants[name]
    return constants[name] * constants[readers[readers[name].output[0]].input[1]]
