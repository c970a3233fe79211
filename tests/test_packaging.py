"""What the two packages declare. .ci/light installs the light one and uses it."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import tse
from tests.helpers import ROOT, run
from tse.cli import main
from tse.extras import EXTRAS, FULL, naming_extras

ROOT_PROJECT, LIGHT = (
    tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    for folder in (ROOT, ROOT / "packaging" / "tse-predict")
)


def requirements(project):
    return set(project["dependencies"]).union(*project["optional-dependencies"].values())


def names(requirements):
    return {canonicalize_name(Requirement(each).name) for each in requirements}


def imported_modules():
    for path in (ROOT / "tse").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_the_light_package_asks_for_the_full_ones_versions():
    assert requirements(LIGHT) <= requirements(ROOT_PROJECT)
    assert LIGHT["optional-dependencies"].keys() == EXTRAS.keys()


def test_every_import_is_declared_where_its_message_says():
    declared = dict.fromkeys(FULL, ROOT_PROJECT["dependencies"])
    for extra, modules in EXTRAS.items():
        declared |= dict.fromkeys(modules, LIGHT["optional-dependencies"][extra])
    # These come with a package that is declared, or only with a user's own frame or sweep.
    indirect = {"fasttext", "pydantic_core", "starlette", "polars", "wandb_workspaces"}
    providers = packages_distributions()
    modules = set(imported_modules()) - sys.stdlib_module_names - indirect - {"tse"}
    undeclared = [
        module
        for module in sorted(modules & providers.keys())
        if names(providers[module]).isdisjoint(names(declared.get(module, LIGHT["dependencies"])))
    ]
    assert not undeclared


def test_a_missing_part_names_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    monkeypatch.delitem(sys.modules, "tse.commands.serve", raising=False)
    with pytest.raises(SystemExit, match=r"needs uvicorn.*pip install"):
        main(["serve"])
    with pytest.raises(ModuleNotFoundError), naming_extras():
        import tse.no_such_module  # noqa: F401


def test_the_command_gives_the_version():
    assert run([sys.executable, "-m", "tse", "--version"]) == f"tse {tse.__version__}\n"
