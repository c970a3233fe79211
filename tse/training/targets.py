"""Classes that the configuration names by `_target_`, as in any Hydra application."""

import inspect
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import instantiate

from tse.errors import InputError
from tse.training.checks import unknown_key
from tse.training.config import TARGET


@dataclass(frozen=True)
class Factory:
    """A class or function with the user's arguments, to which a job adds its own."""

    key: str  # where the configuration has it
    target: Callable[..., Any]
    arguments: dict[str, Any]
    positional: tuple[Any, ...] = ()

    @classmethod
    def of(
        cls, key: str, node: Mapping[str, Any], default: Callable[..., Any] | None = None
    ) -> "Factory":
        """Import the node's `_target_`, or take the default, and check the other keys."""
        if TARGET in node:
            partial = instantiated(key, {**node, "_partial_": True})
            factory = cls(key, partial.func, partial.keywords, partial.args)
        elif default is None:
            raise InputError(f"{key} needs a {key}.{TARGET}, such as my_module.MyClass.")
        else:
            factory = cls(key, default, instantiated(key, node))
        check_arguments(key, factory.arguments, factory.target)
        return factory

    def takes(self, name: str) -> bool:
        return name in inspect.signature(self.target).parameters

    def __call__(self, *positional: Any, **offered: Any) -> Any:
        """Call it with those of the `offered` arguments that it takes and the user didn't set."""
        taken = {name: value for name, value in offered.items() if self.takes(name)}
        try:
            return self.target(*self.positional, *positional, **taken | self.arguments)
        except (TypeError, ValueError, ImportError) as error:
            name = getattr(self.target, "__name__", self.target)
            raise InputError(f"{name} can't be made from {self.key}.*: {error}") from error

    def instance(self, kind: type[Any], *positional: Any, **offered: Any) -> Any:
        """As calling it, for a result that must be a `kind`."""
        if not isinstance(made := self(*positional, **offered), kind):
            expected = f"{kind.__module__.partition('.')[0]} {kind.__name__}"
            raise InputError(f"{self.key}.{TARGET} gives {type(made).__name__}, not a {expected}.")
        return made


def instantiated(key: str, node: Mapping[str, Any]) -> Any:
    """Hydra's `instantiate`, giving plain containers, and a short error."""
    try:
        return instantiate(dict(node), _convert_="all")
    except InstantiationException as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        named = f"{key}.{TARGET}={node[TARGET]}" if TARGET in node else f"a {TARGET} under {key}"
        raise InputError(f"Can't load {named}: {cause}") from error


def check_arguments(
    key: str, names: Iterable[str], *functions: Callable[..., Any], supplied: Collection[str] = ()
) -> None:
    """Refuse a name that no function takes, or that tse has `supplied`.

    Each function passes its `**options` on to the next.
    """
    known: list[str] = []
    for function in functions:
        parameters = inspect.signature(function).parameters.values()
        named = (p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY))
        known += [name for name in named if name not in supplied]
        if all(each.kind != each.VAR_KEYWORD for each in parameters):
            if unknown := [name for name in names if name not in known]:
                raise unknown_key(f"{key}.{unknown[0]}", known)
            return
