"""Puts together what `sam deploy` uploads: the macro's template, and the function's code from this installation.

Everything that the function imports is pure Python and is installed already, so this needs neither pip nor a network.
"""

import importlib.util
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from ...reporting.findings import Failure

_PACKAGE = Path(__file__).parents[2]
# What the handler imports, of this package and of others.
_OWN = ("__init__.py", "handler.py", "version.py", "core", "engine")
_LIBRARIES = ("aws_lambda_powertools", "jmespath", "typing_extensions")
_NAME_RUNTIME = "import sys; print('python%d.%d' % sys.version_info[:2])"


class Python(NamedTuple):
    """An interpreter on this machine, and the Lambda runtime that matches it."""

    command: str
    runtime: str


def find_python(command: str) -> Python:
    try:
        done = subprocess.run([command, "-I", "-c", _NAME_RUNTIME], capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        fix = "Put it on PATH, or give neither Runtime nor --python to use the Python that runs this command."
        raise Failure(f"Cannot run {command}, which must compile the function's bytecode. {fix}") from None
    return Python(command, done.stdout.strip())


def template_path() -> Path:
    """A checkout has the template at its top, and a wheel carries it as a data file."""
    if _PACKAGE.parent.name == "macro" and (_PACKAGE.parents[1] / "pyproject.toml").is_file():
        return _PACKAGE.parents[1] / "template.yaml"
    from importlib.metadata import files  # Slow to import, and every command would pay for it.

    for file in files("count-macro") or ():
        if file.name == "template.yaml":
            return Path(file.locate())
    raise Failure("This installation of count-macro lacks template.yaml. Install it again with pip or pipx.")


def copy_function(folder: Path) -> None:
    for name in _OWN:
        _copy(_PACKAGE / name, folder / _PACKAGE.name)
    for name in _LIBRARIES:
        spec = importlib.util.find_spec(name)
        if spec is None or spec.origin is None:
            raise Failure(f"The function needs {name}, which is not installed. Install count-macro again.")
        origin = Path(spec.origin)
        _copy(origin.parent if spec.submodule_search_locations else origin, folder)


def _copy(source: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, folder / source.name, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        shutil.copy(source, folder)


def add_bytecode(folder: Path, python: str) -> None:
    """Lambda cannot write bytecode, so without it each cold start would compile every module.

    The zip has no dates, so bytecode that is checked against its source's date would never be used.
    """
    options = ["-q", "-f", "--invalidation-mode", "unchecked-hash", "-d", "/var/task"]
    done = subprocess.run([python, "-I", "-m", "compileall", *options, folder], capture_output=True, text=True)
    if done.returncode:
        raise Failure(f"{python} cannot compile the function: {' '.join((done.stdout + done.stderr).split())}")
