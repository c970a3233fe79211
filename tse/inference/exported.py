"""An exported network as a model that `Predictor` can run, and its files."""

from pathlib import Path
from typing import Self

import onnxruntime

from tse.arrays import Floats, Ints
from tse.files import atomic_write
from tse.inference.card import ModelCard
from tse.inputs.base import Featuriser
from tse.inputs.words import WordFeaturiser

_GRAPH = "network.onnx"


class ExportedModel:
    def __init__(self, card: ModelCard, featuriser: Featuriser, graph: bytes) -> None:
        self.card, self.featuriser, self.graph = card, featuriser, graph
        options = onnxruntime.SessionOptions()
        # A batch to each core scales better than sharing every operation between the cores.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]

    def __reduce__(self) -> tuple[type[Self], tuple[ModelCard, Featuriser, bytes]]:
        # The whole graph, as a worker on another machine won't have the folder.
        return type(self), (self.card, self.featuriser, self.graph)

    def logits(self, batch: dict[str, Ints]) -> tuple[Floats, Floats | None]:
        outputs = self._session.run(None, {name: batch[name] for name in self._inputs})
        return outputs[0], outputs[1] if self.card.finds_spans else None

    def save(self, folder: Path) -> None:
        with atomic_write(folder) as draft:
            draft.mkdir()
            self.card.save(draft)
            self.featuriser.save(draft)
            (draft / _GRAPH).write_bytes(self.graph)

    @classmethod
    def load(cls, folder: Path) -> Self:
        card = ModelCard.load(folder)
        featuriser: Featuriser
        if card.settings["reads"] == WordFeaturiser.reads:
            featuriser = WordFeaturiser.load(folder)
        else:
            from tse.inputs.subwords import SubwordFeaturiser  # only these wait for `tokenizers`

            featuriser = SubwordFeaturiser.load(folder)
        return cls(card, featuriser, (folder / _GRAPH).read_bytes())
