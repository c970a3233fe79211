"""An exported network as a model that `Predictor` can run, and its files."""

from pathlib import Path
from typing import Self

import onnxruntime

from tse.arrays import Ints
from tse.files import atomic_write
from tse.inference.card import ModelCard
from tse.inference.model import Logits
from tse.inputs.base import Featuriser
from tse.inputs.tokens import TokenFeaturiser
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
        self._outputs = [each.name for each in self._session.get_outputs()]

    def __reduce__(self) -> tuple[type[Self], tuple[ModelCard, Featuriser, bytes]]:
        # The whole graph, as a worker on another machine won't have the folder.
        return type(self), (self.card, self.featuriser, self.graph)

    def logits(self, batch: dict[str, Ints]) -> Logits:
        arrays = self._session.run(self._outputs, {name: batch[name] for name in self._inputs})
        return Logits(**dict(zip(self._outputs, arrays, strict=True)))

    def use_one_core(self) -> None:
        self.featuriser.use_one_core()

    def save(self, folder: Path) -> None:
        with atomic_write(folder) as draft:
            draft.mkdir()
            self.featuriser.save(draft)
            (draft / _GRAPH).write_bytes(self.graph)
            self.card.save(draft)

    @classmethod
    def load(cls, folder: Path, card: ModelCard) -> Self:
        featuriser: Featuriser
        if card.settings["reads"] == TokenFeaturiser.reads:
            featuriser = TokenFeaturiser.load(folder)
        elif card.settings["reads"] == WordFeaturiser.reads:
            featuriser = WordFeaturiser.load(folder)
        else:
            from tse.inputs.subwords import SubwordFeaturiser  # only these wait for `tokenizers`

            featuriser = SubwordFeaturiser.load(folder)
        return cls(card, featuriser, (folder / _GRAPH).read_bytes())
