"""`plan` and `check` over a folder: against single runs, and as the templates grow in number."""

import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from .timing import COMMAND, Figure, check, ratio

_STAGES = ("dev", "staging", "prod")
_TEMPLATE = """\
Transform: CountMacro
Parameters:
  Tenants: {Type: CommaDelimitedList}
Resources:
  Queue:
    Type: AWS::SQS::Queue
    ForEach: !Ref Tenants
    Properties: {MessageRetentionPeriod: %d}
  Topic:
    Type: AWS::SNS::Topic
    ForEach: {Like: Queue}
    Properties: {Subscription: [{Protocol: sqs, Endpoint: !GetAtt Queue.Arn}]}
"""
_OPTIONS = {"plan": ["--from", "git:HEAD"], "check": []}


def _project(folder: Path, templates: int) -> Path:
    """A repository whose templates each have ten tenants in three stages, and an edit that is not committed."""
    tenants = ",".join(f"tenant{number}" for number in range(10))
    config = "".join(f'[{stage}.deploy.parameters]\nparameter_overrides = "Tenants={tenants}"\n' for stage in _STAGES)
    paths = [folder / f"service{number}" / "template.yaml" for number in range(templates)]
    for path in paths:
        path.parent.mkdir(parents=True)
        path.write_text(_TEMPLATE % 60)
        path.with_name("samconfig.toml").write_text(config)
    author = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    for arguments in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Start"]):
        subprocess.run(["git", *arguments], cwd=folder, check=True)
    for path in paths:
        path.write_text(_TEMPLATE % 120)
    return folder


def _run(folder: Path, command: str, *arguments: str) -> str:
    line = [COMMAND, command, *arguments, *_OPTIONS[command]]
    return subprocess.run(line, cwd=folder, check=True, capture_output=True, text=True).stdout


def _one_by_one(folder: Path, command: str) -> None:
    for path in sorted(folder.glob("*/template.yaml")):
        for stage in _STAGES:
            _run(folder, command, str(path.relative_to(folder)), "--config-env", stage)


def _waited(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as temporary:
        small, large = _project(Path(temporary, "small"), 20), _project(Path(temporary, "large"), 200)
        check("600 changed" in _run(small, "plan", "."), "a plan of 20 templates")
        check("20 files" in _run(small, "check", "."), "a check of 20 templates")
        for command in _OPTIONS:
            whole = partial(_run, small, command, ".")
            # The work runs on all cores, so this is the time that a user waits. The growth is processor time.
            share = _waited(whole) / _waited(partial(_one_by_one, small, command))
            yield Figure(f"{command} of 20 templates in 3 stages", share, "x 60 runs", 0.33)
            growth = ratio(partial(_run, large, command, "."), whole, 1)
            yield Figure(f"{command} of 200 templates", growth, "x 20", 12)
