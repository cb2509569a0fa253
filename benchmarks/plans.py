"""`plan`: how its time grows with the tenants in nested stacks, and a small plan beside the first release's."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from count_macro.commands.plan.run import plan_update
from count_macro.inputs.loader import Inputs
from count_macro.inputs.parameter_files import Given

from .timing import Figure, check, ratio

_RELEASE = "f708536"
_PROJECT = Path(__file__).parent.parent
_MAIN = "from count_macro.cli.main import main; main()"
_ROOT = """\
Transform: CountMacro
Parameters: {Tenants: {Type: CommaDelimitedList}}
Resources:
  Key: {Type: AWS::KMS::Key}
  Shard:
    Type: AWS::CloudFormation::Stack
    ForEach: {Count: 4, Start: 0, As: N}
    Properties:
      TemplateURL: shard.yaml
      Parameters:
        Key: !GetAtt Key.Arn
        Tenants:
          Fn::Join:
            - ","
            - ForEach: {In: !Ref Tenants, Where: !Equals ["${Each | bucket 4}", !Ref N]}
              Yield: !Ref Each
"""
_SHARD = """\
Transform: CountMacro
Parameters: {Tenants: {Type: CommaDelimitedList}, Key: {Type: String}}
Resources:
  Table:
    Type: AWS::DynamoDB::Table
    ForEach: !Ref Tenants
    Properties: {TableName: "data-${Each}", SSESpecification: {KMSMasterKeyId: !Ref Key}}
  Queue: {Type: AWS::SQS::Queue, ForEach: {Like: Table}, Properties: {KmsMasterKeyId: !Ref Key}}
  Topic:
    Type: AWS::SNS::Topic
    ForEach: {Like: Table}
    Properties: {Subscription: [{Protocol: sqs, Endpoint: !GetAtt Queue.Arn}]}
  Setting:
    Type: AWS::SSM::Parameter
    ForEach: {Like: Table}
    Properties: {Name: "/tenants/${Each}", Type: String, Value: !Ref Table}
"""
_SMALL = """\
Transform: CountMacro
Parameters: {Size: {Type: Number}}
Resources:
  Queue: {Type: AWS::SQS::Queue, Count: !Ref Size, Properties: {DelaySeconds: !Ref Size}}
"""


def growth(folder: Path) -> Figure:
    """One tenant is added. It runs in this process, since starting up would hide the growth."""
    root = folder / "root.yaml"
    root.write_text(_ROOT)
    (folder / "shard.yaml").write_text(_SHARD)

    def plan(tenants: int) -> dict[str, int]:
        old, new = (Given("Tenants", ",".join(f"t{n}" for n in range(size)), "-p") for size in (tenants - 1, tenants))
        inputs = Inputs(parameters=(new,), region="us-east-1")
        total: dict[str, int] = plan_update(str(root), inputs, old_path=str(root), old_parameters=(old,)).data["total"]
        return total

    work = "a plan of 200 tenants in four nested stacks"
    for tenants in (20, 200):
        counts = {action: count for action, count in plan(tenants).items() if count}
        check(counts == {"added": 4, "changed": 1, "unchanged": 4 * tenants}, work)
    return Figure(work, 10 * ratio(lambda: plan(200), lambda: [plan(20) for _ in range(10)], 9), "x 20", 12)


def small_plan(folder: Path) -> Iterator[Figure]:
    """Both run as commands, with bytecode. The release comes from git, so a copy without history has no figure."""
    release, today, template = folder / "release", folder / "today", folder / "small.yaml"
    archive = ["git", "archive", "--format=zip", f"--output={release}.zip", f"{_RELEASE}:macro"]
    if subprocess.run(archive, cwd=_PROJECT, check=False).returncode:
        return
    shutil.unpack_archive(f"{release}.zip", release)
    shutil.copytree(_PROJECT / "macro", today)
    subprocess.run([sys.executable, "-m", "compileall", "-q", release, today], check=True)
    template.write_text(_SMALL)
    options = ["--from", str(template), "--from-parameter", "Size=2", "-p", "Size=3", "--region", "us-east-1"]

    def plan(code: Path) -> str:
        command, environment = (
            [sys.executable, "-c", _MAIN, "plan", str(template)],
            os.environ | {"PYTHONPATH": str(code)},
        )
        return subprocess.run(
            command + options, cwd=folder, env=environment, capture_output=True, text=True, check=True
        ).stdout

    work = "a small plan without SAM"
    check(all("1 added, 2 changed" in plan(code) for code in (release, today)), work)
    yield Figure(work, ratio(lambda: plan(today), lambda: plan(release), 15), "x release", 1.0)


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        yield from small_plan(Path(folder))
        yield growth(Path(folder))
