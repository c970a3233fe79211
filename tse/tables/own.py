"""The columns that tse adds to a table: naming them, and knowing them when the table comes back."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from tse.tables.columns import folded

_PREFIX = "tse_"
_ALWAYS_ADDED = ("label", "confidence", "span", "start", "end")
_RUN_COLUMNS = ["line", "textID", "text", "sentiment", "selected_text"]


def free_name(name: str, taken: Iterable[str]) -> str:
    """`name`, with "tse_" in front as often as it takes to differ from every name in `taken`."""
    taken = set(map(folded, taken))
    while folded(name) in taken:
        name = _PREFIX + name
    return name


def own_columns(names: Iterable[str]) -> dict[str, str]:
    """If tse's answers are among `names`, the name of each: {"label": "tse_label", ...}. Else {}.

    They are added on the right, so the last of each kind is tse's. "text" is there if the column
    just before them is called that, and "opinions" if one follows them.
    """
    names = list(names)
    kinds = [name.rpartition(_PREFIX)[2] for name in names]
    places = {kind: place for place, kind in enumerate(kinds)}
    if not places.keys() >= set(_ALWAYS_ADDED):
        return {}
    own = {kind: names[places[kind]] for kind in _ALWAYS_ADDED}
    if places.get("text") == places["label"] - 1:
        own["text"] = names[places["text"]]
    if places.get("opinions", 0) > places["end"]:
        own["opinions"] = names[places["opinions"]]
    return own


def is_run_table(names: Sequence[str]) -> bool:
    """Whether it is a run's predictions.csv, which tse reads back exactly as it was written."""
    if list(names[:5]) != _RUN_COLUMNS or any(name.startswith(_PREFIX) for name in names):
        return False
    return any(one == "confidence" and after.startswith("p_") for one, after in pairwise(names))
