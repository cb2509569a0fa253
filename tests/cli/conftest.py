"""Runs the installed command as a process, in a folder of its own."""

import json
import os
import subprocess
import sysconfig
import textwrap
from pathlib import Path

import pytest

COMMAND = Path(sysconfig.get_path("scripts")) / "count-macro"


class Cli:
    def __init__(self, folder: Path) -> None:
        self.folder, self.command = folder, COMMAND

    def write(self, text, name="t.yaml"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n") if isinstance(text, str) else json.dumps(text), "utf-8")
        return path

    def run(self, *arguments, code=0, env=None, **options):
        env = {**os.environ, "HOME": str(self.folder), **(env or {})}  # HOME hides the developer's .cfnlintrc.
        done = subprocess.run(
            [COMMAND, *arguments], cwd=self.folder, env=env, capture_output=True, encoding="utf-8", **options
        )
        assert "Traceback" not in done.stderr
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def expand(self, *arguments, template="t.yaml", **options):
        return json.loads(self.run("expand", template, "--format", "json", *arguments, **options).stdout)

    def fails(self, *arguments, code=1, **options):
        done = self.run("expand", "t.yaml", *arguments, code=code, **options)
        assert done.stdout == ""
        return done.stderr

    def check(self, *arguments, code):
        return json.loads(self.run("check", "--format", "json", *arguments, code=code).stdout)["diagnostics"]


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path)
