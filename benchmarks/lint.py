"""What `count-macro-lint` costs beyond cfn-lint itself."""

import os
import subprocess
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path

from count_macro.documents.writer import to_yaml

from . import workloads
from .timing import Figure, check, ratio

_SCRIPTS = Path(sysconfig.get_path("scripts"))


def _findings(command: str, template: Path) -> list[str]:
    """The first run of a command writes bytecode, which an installed package has and a checkout may lack."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(template.parent)}
    arguments = [str(_SCRIPTS / command), str(template), "-f", "parseable", "-i", "W"]
    done = subprocess.run(arguments, env=environment, capture_output=True, text=True)
    return [line.split(":")[5] for line in done.stdout.splitlines()]


def _copies(folder: Path, copies: int, rounds: int) -> Figure:
    """Both are whole commands. The source has one fault, which shows that every copy is linted."""
    work, source, expansion = f"count-macro-lint on {copies} copies", folder / "source.yaml", folder / "expansion.yaml"
    for path, template in ((source, workloads.looped(copies)), (expansion, workloads.expanded(copies))):
        for resource in template["Resources"].values():
            resource["Properties"]["Colour"] = "red"
        path.write_text(to_yaml({"Transform": "CountMacro"} | template if path == source else template), "utf-8")
    check(_findings("count-macro-lint", source) == ["E3002"], work)
    check(_findings("cfn-lint", expansion) == ["E3002"] * copies, f"{work} in cfn-lint")
    times = ratio(lambda: _findings("count-macro-lint", source), lambda: _findings("cfn-lint", expansion), rounds)
    return Figure(work, times, "x cfn-lint", 1.2)


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        yield _copies(Path(folder), 3, 9)
        yield _copies(Path(folder), 100, 3)
