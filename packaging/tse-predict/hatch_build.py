"""Builds the repository's own source. A symbolic link to it would not survive a Windows clone."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class SharedSource(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        here = Path(self.root)
        root = here if (here / "PKG-INFO").exists() else here.parent.parent  # an sdist has a copy
        build_data["force_include"][str(root / "tse")] = "tse"
        metadata = "extra_metadata" if self.target_name == "wheel" else "force_include"
        build_data[metadata][str(root / "LICENSE")] = "LICENSE"
