"""The time and memory that the commands take to refuse input that is past a limit."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .timing import COMMAND, Figure, check

_TEMPLATE = """Transform: CountMacro
Parameters: {Size: {Type: Number, Default: 1}}
Resources: {Queue: {Type: "AWS::SQS::Queue", Count: !Ref Size}}
"""
_NEST = (
    'Transform: CountMacro\nResources: {S: {Type: "AWS::CloudFormation::Stack", Count: 100, '
    "Properties: {TemplateURL: %s, Parameters: {N: !Ref Each}}}}\nParameters: {N: {Type: String, Default: a}}"
)
_SUBNETS = """Transform: CountMacro
Resources:
  Vpc: {Type: "AWS::EC2::VPC", Properties: {CidrBlock: 10.0.0.0/16}}
  Subnet: {Type: "AWS::EC2::Subnet", Count: 490, Properties: {VpcId: !Ref Vpc, CidrBlock: 10.0.0.0/24}}
"""
_DEPLOY = "[default.deploy.parameters]\nparameter_overrides = "
_CHECK, _PLAN, _EXPAND = "check t.yaml", "plan t.yaml --from t.yaml", "expand t.yaml"
# Linux counts a parent's memory in the peak of its child, so a small process starts the command.
_MEASURE = """
import resource, subprocess, sys
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL, timeout=300)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(code, used.ru_utime + used.ru_stime, used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


class Case(NamedTuple):
    """A command that must exit 1 with these `words`, in a folder with these files beside a small `t.yaml`."""

    work: str
    command: str
    files: dict[str, str]
    words: str


def _cases() -> Iterator[Case]:
    keys = range(400_000)
    yield Case("samconfig.toml of 7 MB", _CHECK, {"samconfig.toml": "".join(f"k{n:08} = 100\n" for n in keys)}, "limit")
    yield Case("samconfig.yaml of 7 MB", _CHECK, {"samconfig.yaml": "".join(f"k{n:08}: 1000\n" for n in keys)}, "limit")
    aliases = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    yield Case("samconfig.yaml of aliases", _EXPAND, {"samconfig.yaml": aliases}, "aliases")
    pairs = json.dumps(" ".join(f"P{n}=1" for n in range(100_000)))
    yield Case("100,000 overrides", _EXPAND, {"samconfig.toml": _DEPLOY + pairs}, "values")
    values = json.dumps({f"P{n}": "1" for n in range(90_000)})
    yield Case("90,000 values in a file", f"{_EXPAND} --parameters-file p.json", {"p.json": values}, "values")
    yield Case("a template of aliases", _CHECK, {"t.yaml": aliases}, "aliases")
    yield Case("a YAML template of 9 MB", _CHECK, {"t.yaml": "a:\n" + "- b\n" * 2_250_000}, "limit")
    yield Case("a JSON template of 9 MB", _CHECK, {"t.yaml": "[" + "{}," * 3_000_000 + "{}]"}, "limit")
    rows = "".join(f"    key{n:07}: value{n:07}\n" for n in range(60_000))
    yield Case("a template of 1.7 MB", _CHECK, {"t.yaml": f"{_TEMPLATE}Metadata:\n  Rows:\n{rows}"}, "limit")
    including = _TEMPLATE + "Metadata: !Transform {Name: AWS::Include, Parameters: {Location: d.yaml}}"
    yield Case("a data file of 1.7 MB", _CHECK, {"t.yaml": including, "d.yaml": rows}, "limit")
    settings = "".join(f"k{n} = 1\n" for n in range(80_000))
    yield Case("80,000 unknown settings", _EXPAND, {"count-macro.toml": settings}, "no setting")
    yield Case("a template of 50 MB", "fold t.yaml", {"t.yaml": "#" * 50_000_000}, "limit")
    yield Case("a billion copies", f"{_CHECK} -p Size=1000000000", {}, "limit")
    leaf = _TEMPLATE.replace("Parameters: {", "Parameters: {N: {Type: String}, ")
    tree = {"t.yaml": _NEST % "child.yaml", "child.yaml": _NEST % "leaf.yaml", "leaf.yaml": leaf}
    yield Case("check of 100 stacks of 100", _CHECK, tree, "2,500")
    yield Case("plan of 100 stacks of 100", _PLAN, tree, "2,500")
    yield Case("490 subnets with one range", _CHECK, {"t.yaml": _SUBNETS}, "10.0.0.0/24")


def figures() -> Iterator[Figure]:
    """The installed command runs in a process of its own. The time is that of the processor."""
    for case in _cases():
        with tempfile.TemporaryDirectory() as folder:
            for name, text in ({"t.yaml": _TEMPLATE} | case.files).items():
                Path(folder, name).write_text(text, "utf-8")
            arguments = [sys.executable, "-c", _MEASURE, COMMAND, *case.command.split()]
            done = subprocess.run(arguments, cwd=folder, capture_output=True, text=True, check=True)
        code, seconds, megabytes = map(float, done.stdout.split())
        check(code == 1 and case.words in done.stderr and "Traceback" not in done.stderr, case.work)
        yield Figure(f"refusing {case.work}", seconds, "s", 5)
        yield Figure(f"refusing {case.work}", megabytes, "MB", 300)
