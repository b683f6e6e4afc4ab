"""The build backend that pip and pre-commit call. It compiles only if no release was built from this checkout."""

from __future__ import annotations

import importlib
from pathlib import Path
from typing import Any

from tools.release.prebuilt import fetch_wheel

compiling = importlib.import_module("scikit_build_core.build")

build_sdist = compiling.build_sdist
build_editable = compiling.build_editable
get_requires_for_build_sdist = compiling.get_requires_for_build_sdist
get_requires_for_build_wheel = compiling.get_requires_for_build_wheel
get_requires_for_build_editable = compiling.get_requires_for_build_editable


def build_wheel(
    wheel_directory: str, config_settings: dict[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    wheel = fetch_wheel()
    if not wheel:
        return str(compiling.build_wheel(wheel_directory, config_settings, metadata_directory))
    name, data = wheel
    (Path(wheel_directory) / name).write_bytes(data)
    return name
