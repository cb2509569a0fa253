"""Runs the real SAM CLI, from the environment that `make sam` creates."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[3]
RUNTIME = f"python3.{sys.version_info.minor}"
COMMAND = Path(sys.executable).with_name("count-macro")
EXECUTABLE = ROOT / ".venv-sam" / "bin" / "sam"


@dataclass
class Sam:
    folder: Path
    env: dict[str, str]

    def run(self, *arguments: str, status: int = 0, **parameters: object) -> str:
        """Asserts the exit status and returns all output. Standard input is closed, so a question fails."""
        overrides = [f'{name}="{value}"' for name, value in parameters.items()]
        # The builder looks for the runtime's Python, with pip, on PATH.
        path = os.pathsep.join([str(Path(sys.executable).parent), self.env["PATH"]])
        command = [EXECUTABLE, *arguments, *(["--parameter-overrides", *overrides] if overrides else [])]
        return self._output(command, self.env | {"PATH": path}, status)

    def make_deploy(self, arguments: str = "", *variables: str, status: int = 0) -> str:
        """The same for `make deploy`, in a copy of the project."""
        # The variables of an enclosing `make test` are not for this one.
        env = {name: value for name, value in self.env.items() if name not in ("MAKEFLAGS", "PYTHON")}
        command = ["make", "--assume-old=.venv-sam/installed", "--assume-old=.venv/installed"]
        command += ["deploy", f"BIN={Path(sys.executable).parent}", f"ARGS={arguments}", *variables]
        return self._output(command, env, status)

    def count_macro(self, *arguments: object, status: int = 0, command: Path = COMMAND) -> str:
        """The same for `count-macro`, with `sam` on its PATH."""
        path = os.pathsep.join([str(EXECUTABLE.parent), self.env["PATH"]])
        output = self._output([command, *map(str, arguments)], self.env | {"PATH": path}, status)
        assert "Traceback" not in output, output
        return output

    def _output(self, command: list, env: dict[str, str], status: int) -> str:
        assert EXECUTABLE.exists(), "The SAM CLI is not installed: run `make sam`, or `make test`."
        result = subprocess.run(
            command,
            cwd=self.folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        assert result.returncode == status, result.stdout
        return result.stdout


def copy_macro_project(folder: Path) -> Path:
    """Copies what `sam build` and `make deploy` read, so that they leave the checkout alone. The SAM CLI is shared."""
    shutil.copytree(ROOT / "macro", folder / "macro", ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"))
    for name in ("Makefile", "template.yaml", "samconfig.toml"):
        shutil.copy(ROOT / name, folder)
    (folder / ".venv-sam").symlink_to(ROOT / ".venv-sam")
    return folder


def deploy_release(commit: str, folder: Path, env: dict[str, str], *arguments: str, **parameters: object) -> None:
    """Deploys the macro as it was at an earlier commit of this repository, with `sam build && sam deploy`."""
    paths = ["macro", "template.yaml", "samconfig.toml"]
    archive = subprocess.run(["git", "archive", commit, *paths], cwd=ROOT, capture_output=True)
    assert archive.returncode == 0, f"This test needs the history: git fetch --unshallow. {archive.stderr.decode()}"
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    sam = Sam(folder, env)
    sam.run("build", Runtime=RUNTIME)
    sam.run("deploy", *arguments, Runtime=RUNTIME, **parameters)
