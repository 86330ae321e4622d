"""Reads a package's dependencies from requirements.txt, so that they stand in one place."""

from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface


class Requirements(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        text = Path(__file__).with_name("requirements.txt").read_text(encoding="utf-8")
        lines = "\n".join(text.split("\n\n")[: self.config["blocks"]]).splitlines()
        metadata["dependencies"] = [line for line in lines if not line.startswith("#")]
