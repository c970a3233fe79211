"""Telling a Hub repository's name from a path."""

import re
from pathlib import Path
from typing import NamedTuple, Self

_NAME = re.compile(r"(?:hf://)?(?P<repo>\w[\w.-]*/\w[\w.-]*)(?:@(?P<revision>\S+))?", re.ASCII)


class HubName(NamedTuple):
    repo: str
    revision: str | None  # a branch, a tag or a commit

    @classmethod
    def parse(cls, name: str) -> Self | None:
        """From org/name, with an optional hf:// before it and @revision after it."""
        match = _NAME.fullmatch(name)
        return cls(match["repo"], match["revision"]) if match else None

    def __str__(self) -> str:
        return f"{self.repo}@{self.revision}" if self.revision else self.repo


def hub_name(model: object) -> HubName | None:
    """The repository that `model` names, or None if it may be meant as a path."""
    if not isinstance(model, str) or not (name := HubName.parse(model)):
        return None
    top = name.repo.partition("/")[0]
    # A mistyped outputs/crf must not fetch a stranger's model.
    is_local = top == "outputs" or Path(top).exists()
    return None if is_local and not model.startswith("hf://") else name
