"""Runs the commands: as the installed process, or in this process where a table of cases would be too slow."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from click.testing import CliRunner

from count_macro.cli.main import main

COMMAND = str(Path(sys.executable).with_name("count-macro"))


def run(*arguments: object, **options: Any) -> subprocess.CompletedProcess[str]:
    result = subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=120, **options)
    assert "Traceback" not in result.stderr, result.stderr
    return result


def write(folder: Path, name: str, text: str) -> Path:
    (folder / name).write_text(text)
    return folder / name


def plan(folder: Path, old: str, new: str, *options: str) -> dict:
    """The plan as JSON, with the warnings under `stderr`. Checks that the exit code agrees with it."""
    paths = [str(write(folder, "new.yaml", new)), "--from", str(write(folder, "old.yaml", old))]
    result = CliRunner().invoke(main, ["plan", *paths, "--format", "json", *options], catch_exceptions=False)
    assert result.exit_code in (0, 3), result.stderr
    data = json.loads(result.stdout)
    assert result.exit_code == (3 if set(actions(data).values()) - {"added", "changed"} else 0)
    return data | {"stderr": result.stderr}


def actions(data: dict) -> dict[str, str]:
    return {resource["name"]: resource["action"] for resource in data["resources"]}
