"""What `count-macro sam build` adds to `sam build` on the template that it writes."""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .timing import COMMAND, Figure, check, ratio

_SAM_FOLDER = Path(__file__).parent.parent / ".venv-sam" / "bin"
_TEMPLATE = f"""\
Transform: [CountMacro, AWS::Serverless-2016-10-31]
Resources:
  Fn:
    Type: AWS::Serverless::Function
    Count: SIZE
    Properties:
      Runtime: python3.{sys.version_info.minor}
      Handler: app.handler
      CodeUri: "src/${{Each}}"
      Events: {{Get: {{Type: Api, Properties: {{Path: "/items/${{Each}}", Method: get}}}}}}
"""


def _overhead(folder: Path, size: int) -> Figure:
    """The functions have no dependencies, which makes the build as short as it can be."""
    for number in range(1, size + 1):
        (folder / f"src/{number}").mkdir(parents=True)
        (folder / f"src/{number}/app.py").write_text(f"NUMBER = {number}\n")
    (folder / "template.yaml").write_text(_TEMPLATE.replace("SIZE", str(size)))
    # The SAM CLI's update check has no switch but this file.
    (folder / "metadata.json").write_text(json.dumps({"telemetryEnabled": False, "lastVersionCheck": 10**11}))
    scripts = sysconfig.get_path("scripts")
    path = os.pathsep.join([str(_SAM_FOLDER), scripts, os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "SAM_CLI_TELEMETRY": "0", "__SAM_CLI_APP_DIR": str(folder)}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # Both run with bytecode, as they do once installed.

    def run(*command: str) -> None:
        subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)

    def wrapped() -> None:
        run(COMMAND, "sam", "build")

    work = f"count-macro sam build, {size} functions"
    wrapped()
    check((folder / f".aws-sam/build/Fn{size}/app.py").read_text() == f"NUMBER = {size}\n", work)
    times = ratio(wrapped, lambda: run("sam", "build", "--template-file", ".aws-sam/count-macro/template.yaml"), 7)
    return Figure(work, times, "x sam", 1.25)


def figures() -> Iterator[Figure]:
    check((_SAM_FOLDER / "sam").exists(), "sam build, which needs `make sam`,")
    for size in (3, 30):
        with tempfile.TemporaryDirectory() as folder:
            yield _overhead(Path(folder), size)
