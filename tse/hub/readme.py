"""The page that the Hub shows for a pushed model. It holds no post and no path."""

from collections.abc import Mapping
from typing import Any

import yaml

from tse.inference.card import ModelCard
from tse.version import __version__

_SCORES = {
    "val/accuracy": "Accuracy",
    "val/macro_f1": "Macro-F1",
    "val/macro_recall": "Macro recall",
    "val/jaccard": "Span Jaccard",
}
_NEEDS = {"onnx": "ONNX Runtime", "torch": "PyTorch", "sklearn": "scikit-learn"}


def readme(repo: str, card: ModelCard, digest: str, metrics: Mapping[str, Any]) -> str:
    """Markdown, with a table of any validation scores among a run's `metrics`."""
    metadata = {
        "library_name": "tse",
        "pipeline_tag": "text-classification",
        "tags": ["tse", "sentiment-analysis", *(["span-extraction"] if card.finds_spans else [])],
        **({"language": card.language} if card.language else {}),
    }
    facts = {
        "Kind": f"`{card.kind}`, on {_NEEDS[card.runtime]}",
        "Labels": _listed(card.labels),
        **({"Heads": _listed(card.heads)} if card.heads else {}),
        "Digest": f"`{digest}`",
        "Pushed with": f"tse {__version__}",
        **{
            f"{title} on its validation posts": f"{metrics[key]:.3f}"
            for key, title in _SCORES.items()
            if metrics.get(key) is not None
        },
    }
    rows = "\n".join(f"| {name} | {value} |" for name, value in facts.items())
    return f"""---
{yaml.safe_dump(metadata)}---

# {repo.partition("/")[2]}

A tse model. It says how a post feels{", and which words show it" if card.finds_spans else ""}.

```python
import tse

p = tse.load("{repo}").predict("So cooooool")[0]
print(p.label, p.confidence, p.span)
```

| | |
|---|---|
{rows}

Before relying on it, score it on posts like yours: `tse evaluate FILE -m {repo}`.
"""


def _listed(names: list[str]) -> str:
    return ", ".join("`{}`".format(name.replace("`", "'").replace("|", r"\|")) for name in names)
