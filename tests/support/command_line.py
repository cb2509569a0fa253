"""Runs `count-macro`: as the installed process, or in this process where a table of cases would be too slow."""

import json
import os
import subprocess
import sysconfig
import textwrap
from pathlib import Path

from click.testing import CliRunner

from count_macro.cli.main import main

COMMAND = Path(sysconfig.get_path("scripts")) / "count-macro"


def run(*arguments, **options):
    """`options` are those of `subprocess.run`."""
    command = [COMMAND, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, **options)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def invoke(*arguments):
    """Like `run`, in this process. The result has `exit_code`, `stdout` and `stderr`."""
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def write(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def plan(folder, old, new, *options):
    """The plan as JSON, with the warnings under `stderr`. Checks that the exit code agrees with it."""
    paths = write(folder, "new.yaml", new), "--from", write(folder, "old.yaml", old)
    result = invoke("plan", *paths, "--format", "json", *options)
    assert result.exit_code in (0, 3), result.stderr
    data = json.loads(result.stdout)
    assert result.exit_code == (3 if set(actions(data).values()) - {"added", "changed"} or data["failures"] else 0)
    return data | {"stderr": result.stderr}


def actions(data):
    return {resource["name"]: resource["action"] for resource in data["resources"]}


class Cli:
    """The installed command in a folder of its own, with each exit code checked. Tests get it as the fixture `cli`."""

    def __init__(self, folder):
        self.folder, self.command = folder, COMMAND

    def write(self, text, name="t.yaml"):
        """Text is dedented, and anything else is written as JSON."""
        return write(
            self.folder, name, textwrap.dedent(text).lstrip("\n") if isinstance(text, str) else json.dumps(text)
        )

    def run(self, *arguments, code=0, env=None, **options):
        env = {**os.environ, "HOME": str(self.folder), **(env or {})}  # HOME hides the developer's .cfnlintrc.
        done = run(*arguments, cwd=self.folder, env=env, **options)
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
