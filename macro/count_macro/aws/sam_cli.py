"""Finds and runs the user's own SAM CLI."""

import os
import shutil
import signal
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from ..reporting.findings import Failure

_FORWARDED = ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP")
_FROM_THE_KEYBOARD = ("SIGINT", "SIGQUIT")
_TICK = 0.5  # In seconds.


def find_sam() -> str:
    """The path of the executable."""
    path = shutil.which("sam")
    if path is None:
        raise Failure("The SAM CLI is not on PATH. Install it, for example with `pipx install aws-sam-cli`.")
    return os.path.abspath(path)


def run_sam(
    arguments: Sequence[str],
    *,
    cwd: str | None = None,
    env: Mapping[str, str] | None = None,
    while_running: Callable[[], None] = lambda: None,
) -> int:
    """Gives `sam` our streams and signals, and returns its exit code as a shell would report it.

    `env` adds to the environment. `while_running` is called twice a second.
    """
    command = [find_sam(), *arguments]
    environment = {**os.environ, **(env or {})}
    # An argument may name an open file, as `--event <(echo {})` does.
    process = subprocess.Popen(command, cwd=cwd, env=environment, close_fds=False)
    with process, _forwarding_signals(process):
        while process.returncode is None:
            try:
                process.wait(_TICK)
            except subprocess.TimeoutExpired:
                while_running()
    return process.returncode if process.returncode >= 0 else 128 - process.returncode


@contextmanager
def _forwarding_signals(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """Ctrl-C already reaches every process in the foreground, and a second one would cut short sam's cleaning up."""

    def forward(number: int, _: object) -> None:
        if signal.Signals(number).name not in _FROM_THE_KEYBOARD or not _is_in_the_foreground():
            process.send_signal(number)

    numbers = [getattr(signal, name) for name in _FORWARDED if hasattr(signal, name)]
    handlers = {number: signal.signal(number, forward) for number in numbers}
    try:
        yield
    except BaseException:
        process.terminate()
        raise
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _is_in_the_foreground() -> bool:
    if os.name == "nt":  # The console tells every process that is attached to it.
        return True
    with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False
