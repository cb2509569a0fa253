"""What only a terminal or a shell gets: progress, and completion."""

import os
import pty
import subprocess
import sys

import pytest

# Waits for a line on stdin, so that the test decides how long the work takes.
SLOW = """
from count_macro.cli.output import progress
with progress() as doing:
    doing("Checking \\x1b[2J[red]t.yaml", 2, 3)
    input()
"""


def test_progress_shows_on_a_terminal_and_is_erased():
    screen, terminal = pty.openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": "80"}
    with subprocess.Popen([sys.executable, "-c", SLOW], stdin=subprocess.PIPE, stderr=terminal, env=env) as process:
        shown = b""
        while b"of 3)" not in shown:
            shown += os.read(screen, 4096)
        process.communicate(b"\n", timeout=60)
    while b"\x1b[?25h" not in shown or not shown.endswith(b"\x1b[2K"):  # The cursor is back, and the line is erased.
        shown += os.read(screen, 4096)
    os.close(screen), os.close(terminal)
    assert b"Checking \\u001b[2J[red]t.yaml (2 of 3)" in shown


def test_progress_never_goes_to_a_pipe():
    env = os.environ | {"FORCE_COLOR": "1"}
    done = subprocess.run([sys.executable, "-c", SLOW], input=b"\n", capture_output=True, check=True, env=env)
    assert done.stderr == b""


@pytest.mark.parametrize(
    "words",
    ["expand", "expand t.yaml -o", "check a.yaml", "check --lint-config", "check --parameters-file", "plan --from"],
)
def test_a_shell_is_told_to_complete_file_names(cli, words):
    words = f"count-macro {words} te"
    env = {"_COUNT_MACRO_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    assert cli.run(env=env).stdout == "file,te\n"
