"""`plan`: how its time grows with the tenants in nested stacks, and what reading the old side from git adds."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from count_macro.commands.plan.request import Request
from count_macro.commands.plan.run import plan_update
from count_macro.inputs.loader import Inputs
from count_macro.inputs.parameter_files import Given

from .timing import Figure, check, ratio, tenfold_ratio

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


def growth(folder: Path) -> Figure:
    """One tenant is added. It runs in this process, since starting up would hide the growth."""
    root = folder / "root.yaml"
    root.write_text(_ROOT)
    (folder / "shard.yaml").write_text(_SHARD)

    def plan(tenants: int) -> dict[str, int]:
        old, new = (Given("Tenants", ",".join(f"t{n}" for n in range(size)), "-p") for size in (tenants - 1, tenants))
        inputs = Inputs(parameters=(new,), region="us-east-1")
        return plan_update(Request(str(root), inputs, old=str(root), old_parameters=(old,))).totals

    work = "a plan of 200 tenants in four nested stacks"
    for tenants in (20, 200):
        counts = {action: count for action, count in plan(tenants).items() if count}
        check(counts == {"added": 4, "changed": 1, "unchanged": 4 * tenants}, work)
    return Figure(work, tenfold_ratio(lambda: plan(200), lambda: plan(20), 9), "x 20", 12)


def from_git(folder: Path) -> Figure:
    """One tenant is added to a samconfig. Both plans run in this process, and the time of git's processes counts."""
    project, checkout = folder / "project", folder / "checkout"

    def write_project(tenants: int) -> None:
        project.mkdir(exist_ok=True)
        names = ",".join(f"t{n}" for n in range(tenants))
        config = f'version = 0.1\n[default.deploy.parameters]\nparameter_overrides = "Tenants={names}"\n'
        for name, text in {"root.yaml": _ROOT, "shard.yaml": _SHARD, "samconfig.toml": config}.items():
            (project / name).write_text(text)

    write_project(199)
    shutil.copytree(project, checkout)
    author = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Before"]):
        subprocess.run(["git", *author, *command], cwd=project, check=True)
    write_project(200)

    def plan(old: str) -> dict[str, int]:
        return plan_update(Request(str(project / "root.yaml"), Inputs(region="us-east-1"), old=old)).totals

    work, old_root = "that plan from a git revision", str(checkout / "root.yaml")
    check(plan("git:HEAD") == plan(old_root) and plan(old_root)["added"] == 4, work)
    return Figure(work, ratio(lambda: plan("git:HEAD"), lambda: plan(old_root), 9), "x checkout", 1.2)


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        yield growth(Path(folder))
        yield from_git(Path(folder))
