"""How `fold` grows with the template, and how it compares with `check`."""

import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from count_macro.commands.fold.report import diff
from count_macro.commands.fold.run import Options, fold
from count_macro.core.values import Json
from count_macro.documents.reader import parse_template
from count_macro.documents.writer import to_yaml

from .timing import COMMAND, Figure, check, ratio, tenfold_ratio

_TEAMS = [
    f"{first}{second}"
    for first in ("Al", "Be", "Co", "Du", "El", "Fa", "Gi", "Ho", "Ir", "Ju")
    for second in "bcdfgklmnp"
]


def _queue(name: str, seconds: int) -> Json:
    properties = {"QueueName": {"Fn::Sub": f"${{AWS::StackName}}-{name}"}, "VisibilityTimeout": seconds}
    return {"Type": "AWS::SQS::Queue", "Properties": properties | {"Tags": [{"Key": "Name", "Value": name}]}}


def one_family(size: int) -> str:
    return to_yaml({"Resources": {f"Queue{n}": _queue(f"work-{n}", 60) for n in range(1, size + 1)}})


def many_families(size: int) -> str:
    """Families of five, of one type and with the same keys, which a key of its own keeps each from sharing a loop."""
    resources = {}
    for place, team in enumerate(_TEAMS[: size // 5]):
        for number in range(1, 6):
            queue = _queue(f"{team.lower()}-{number}", 60 + place)
            queue["Metadata"] = {f"{team}Owner": "platform"}
            resources[f"{team}Queue{number}"] = queue
    return to_yaml({"Resources": resources})


def _loops(text: str) -> int:
    folding = fold(parse_template(text, "t.yaml"), Options())
    diff(folding)
    return len(folding.loops)


def _run(*arguments: str) -> None:
    subprocess.run([COMMAND, *arguments], check=True, capture_output=True)


def _figures(work: str, make: Callable[[int], str], loops: int) -> Iterator[Figure]:
    small, large = make(50), make(500)
    check(_loops(large) == loops, f"folding {work}")
    times = tenfold_ratio(partial(_loops, large), partial(_loops, small), 5)
    yield Figure(f"fold 500 resources, not 50: {work}", times, "x", 12)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "t.yaml")
        path.write_text(large, "utf-8")
        times = ratio(partial(_run, "fold", str(path)), partial(_run, "check", str(path)), 3)
    yield Figure(f"fold 500 resources: {work}", times, "x check", 1)


def figures() -> Iterator[Figure]:
    yield from _figures("one family", one_family, 1)
    yield from _figures("families of five", many_families, 100)
