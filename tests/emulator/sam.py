"""Runs the real SAM CLI, from the environment that `make sam` creates."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
RUNTIME = f"python3.{sys.version_info.minor}"
EXECUTABLE = ROOT / ".venv-sam" / "bin" / "sam"


@dataclass
class Sam:
    folder: Path
    env: dict[str, str]

    def run(self, *arguments: str, status: int = 0, **parameters: object) -> str:
        """Asserts the exit status and returns all output. Standard input is closed, so a question fails."""
        assert EXECUTABLE.exists(), "The SAM CLI is not installed: run `make sam`, or `make test`."
        overrides = [f'{name}="{value}"' for name, value in parameters.items()]
        # The builder looks for the runtime's Python, with pip, on PATH.
        path = os.pathsep.join([str(Path(sys.executable).parent), self.env["PATH"]])
        result = subprocess.run(
            [EXECUTABLE, *arguments, *(["--parameter-overrides", *overrides] if overrides else [])],
            cwd=self.folder,
            env={**self.env, "PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        assert result.returncode == status, result.stdout
        return result.stdout


def copy_macro_project(folder: Path) -> Path:
    """Copies what `sam build` reads, so that building leaves the checkout alone."""
    shutil.copytree(ROOT / "macro", folder / "macro", ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"))
    for name in ("template.yaml", "samconfig.toml"):
        shutil.copy(ROOT / name, folder)
    return folder
