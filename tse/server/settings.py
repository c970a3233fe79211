"""What a service is started with, in a form that its worker processes can be given."""

import json
from dataclasses import asdict, dataclass, field
from typing import Self

from tse.errors import InputError


@dataclass(frozen=True)
class Limits:
    max_body: int = 8_000_000  # bytes in a request
    max_batch: int = 10_000  # texts in a request
    max_queue: int = 20_000  # posts waiting for the model, in each worker
    max_wait: float = 10.0  # seconds for a body to arrive, and then for its turn


@dataclass(frozen=True)
class Settings:
    # The arguments of `tse.load`.
    models: list[str]
    device: str
    cores: int | None
    head: str | None
    any_language: bool

    token: str | None = field(repr=False)
    limits: Limits

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        return cls(**fields | {"limits": Limits(**fields["limits"])})


def checked_token(token: str) -> str:
    """Without the newline in which a secret from a file ends. An empty one would admit anyone."""
    token = token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise InputError("The token must be printable ASCII, and not empty.")
    return token
