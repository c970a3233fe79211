"""Filling the templates, which share one look and escape everything put into them."""

import math
from collections.abc import Sequence
from itertools import cycle
from xml.sax.saxutils import unescape

import jinja2

from tse.analysis.polarity import NEGATIVE, POSITIVE, polarity
from tse.reports.shared.charts import COLOURS
from tse.text.labels import NEUTRAL
from tse.version import __version__

# Numbers of the stylesheet's colours, none of which is red or green.
_SENTIMENT_COLOURS = {POSITIVE: 0, NEGATIVE: 1, NEUTRAL: 5}
_ABSENT = "–"


def render(template: str, **context: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("tse.reports", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.filters |= {
        "thousands": "{:,.0f}".format,
        "percent": percent,
        "decimal": decimal,
        "duration": duration,
        "readable": _readable,
    }
    return environment.get_template(template).render(context, version=__version__)


def _readable(text: str) -> str:
    """With the entities that browser.js reads as their characters. It is then escaped as usual."""
    return unescape(text, {"&quot;": '"', "&#39;": "'"})


def label_colours(labels: Sequence[str]) -> dict[str, int]:
    """The usual sentiments keep their colours in every report. Other labels take the rest."""
    kinds = {polarity(label): label for label in reversed(labels)}
    kinds |= {label: label for label in labels}
    usual = {kinds[kind]: colour for kind, colour in _SENTIMENT_COLOURS.items() if kind in kinds}
    free = cycle(colour for colour in range(COLOURS) if colour not in usual.values())
    return {label: usual[label] if label in usual else next(free) for label in labels}


def percent(share: float | None, digits: int = 1) -> str:
    return _ABSENT if share is None or math.isnan(share) else f"{share:.{digits}%}"


def decimal(score: float | None, digits: int = 3) -> str:
    return _ABSENT if score is None or math.isnan(score) else f"{score:.{digits}f}"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
