"""Labels and spans as annotation tools export them, reduced to one of each for a post."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from tse.tables.fields import nested
from tse.tables.formats.table import as_text
from tse.text.labels import clean_label

_LABEL_KEYS = ("label", "labels", "choices", "hypertextlabels", "rating")


class Annotation(NamedTuple):
    label: str  # "" for a span that has none
    start: int = -1  # -1 for a label of the whole post
    end: int = -1


class Example(NamedTuple):
    label: str = ""
    span: str = ""
    start: int = -1
    dropped: int = 0  # spans that were passed over for this one
    is_mixed: bool = False  # its labels disagree, so it has none


def annotations_in(cell: Any, text: str) -> list[Annotation]:
    """The labels and spans in a cell. Raises ValueError, with the reason, for anything else."""
    return list(_annotations(cell if (value := nested(cell)) is None else value, text))


def offsets_in(cell: Any, text: str) -> list[Annotation]:
    """As `annotations_in`, for a column of spans, where each may be a bare [start, end]."""
    value = nested(cell)
    if value is None and as_text(cell).strip():
        raise ValueError(f"expected offsets, as other rows have, but found {as_text(cell)[:60]!r}")
    is_several = isinstance(value, list) and not any(type(item) is int for item in value)
    items = filter(None, value or [] if is_several else [value])
    return annotations_in([{"span": i} if _is_pair(i) else i for i in items], text)


def example(annotations: list[Annotation], text: str) -> Example:
    """The post's own label, or else the one that all its spans have, with its longest span."""
    spans = list(dict.fromkeys(each for each in annotations if each.start != -1))
    for span in spans:
        if not 0 <= span.start < span.end <= len(text):
            raise ValueError(
                f"the span from {span.start} to {span.end} isn't in its text of "
                f"{len(text):,} characters"
            )
    own = {each.label for each in annotations if each.start == -1} - {""}
    labels = own or {span.label for span in spans} - {""}
    if len(labels) > 1:
        return Example(is_mixed=True)
    label = labels.pop() if labels else ""
    # Spans may be tagged "reason" or the like, beside a label of the whole post.
    is_tagged_otherwise = len({span.label for span in spans}) == 1 and not _is_feeling(spans[0])
    fitting = [span for span in spans if span.label in (label, "") or is_tagged_otherwise]
    if not fitting:
        return Example(label, dropped=len(spans))
    best = max(fitting, key=lambda span: span.end - span.start)
    return Example(label, text[best.start : best.end], best.start, len(spans) - 1)


def _is_pair(item: Any) -> bool:
    return isinstance(item, list) and len(item) == 2


def _is_feeling(span: Annotation) -> bool:
    return span.label.startswith(("pos", "neg", "neu"))


def _annotations(value: Any, text: str) -> Iterator[Annotation]:
    match value:
        case [int(start), int(end), str() | int() as label]:  # doccano, spaCy
            yield Annotation(clean_label(label), start, end)
        case list():
            for item in value:
                yield from _annotations(item, text)
        case {"was_cancelled": True}:  # Label Studio, from here to "value"
            pass
        case {"result": list(results)}:
            yield from _annotations([each for each in results if _is_labelled(each)], text)
        case {"value": dict(inner)}:
            yield from _annotations(inner, text)
        case (
            {"start": int(start), "end": int(end)}  # Label Studio, Prodigy, Argilla
            | {"start_offset": int(start), "end_offset": int(end)}  # doccano's relations
            | {"span": [int(start), int(end)]}
        ):
            start, end = _checked(start, end, value.get("text"), text)
            yield from (Annotation(label, start, end) for label in _labels(value) or [""])
        case dict() if labels := _labels(value):
            yield from map(Annotation, labels)
        case dict():
            raise ValueError(f"an object with the keys {', '.join(map(str, value))} is no label")
        case _:
            yield Annotation(clean_label(as_text(value)))


def _is_labelled(result: Any) -> bool:
    """Label Studio's results include relations and comments too."""
    value = result.get("value") if isinstance(result, dict) else None
    return isinstance(value, dict) and bool(_labels(value))


def _labels(value: dict[str, Any]) -> list[str]:
    found: Any = next((value[key] for key in _LABEL_KEYS if value.get(key) is not None), [])
    return [clean_label(as_text(each)) for each in (found if isinstance(found, list) else [found])]


def _checked(start: int, end: int, words: Any, text: str) -> tuple[int, int]:
    """Where the export has the span's words too, they decide: some count an emoji as two."""
    if not isinstance(words, str) or text[start:end] == words:
        return start, end
    found = text.rfind(words, 0, end)
    return (found, found + len(words)) if words and found >= 0 else (start, end)
