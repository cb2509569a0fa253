"""Plans each recent change in a repository's history against the commit before it, and counts the verdicts.

It is no subject of `make bench`, since it needs a repository of templates. It works in a clone of its own.
"""

import argparse
import json
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from .timing import COMMAND
from .workloads import Json

_TEMPLATE = re.compile(rb"""^\s*["']?Resources["']?\s*:""", re.MULTILINE)
_PATTERNS = ("*.yaml", "*.yml", "*.json", "*.template")
_UNKNOWABLE = ("Custom::", "AWS::CloudFormation::CustomResource", "AWS::CloudFormation::Stack")


def _git(clone: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=clone, check=True, capture_output=True, text=True).stdout


def _changes(clone: Path, root: str | None, per_commit: int) -> Iterator[tuple[str, str]]:
    """Checks out each commit, newest first, and gives it with each template to plan."""
    patterns = [str(Path(root).parent / pattern) for pattern in _PATTERNS] if root else _PATTERNS
    for commit in _git(clone, "rev-list", "--first-parent", "--min-parents=1", "HEAD", "--", *patterns).split():
        _git(clone, "checkout", "--quiet", commit)
        edited = _git(clone, "diff", "-z", "--name-only", "--diff-filter=M", f"{commit}^", commit, "--", *patterns)
        templates = [path for path in edited.split("\0") if path and _TEMPLATE.search((clone / path).read_bytes())]
        for template in templates[: 1 if root else per_commit]:
            yield commit, root or template


def _inputs(template: Path, region: str | None, values: list[str]) -> Iterator[str]:
    if region:
        yield f"--region={region}"
    for value in values:
        declaration = rf"^  {value.partition('=')[0]}:"
        if re.search(declaration.encode(), template.read_bytes(), re.MULTILINE):
            yield from ("-p", value)


def _verdict(done: subprocess.CompletedProcess[str]) -> str:
    if "Traceback" in done.stderr or done.returncode not in (0, 1, 3):
        return "crash"
    if done.returncode != 3:
        return f"exit {done.returncode}"
    plan: Json = json.loads(done.stdout)
    losses = [each for each in plan["resources"] if each["loss"] == "fails"]
    if any(each["certain"] for each in losses + plan["failures"]):
        return "exit 3, certain"
    if not plan["failures"] and all(each["type"].startswith(_UNKNOWABLE) for each in losses):
        return "exit 3, only custom resources and unread children"
    return "exit 3, on doubt alone"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.replay", description=__doc__)
    parser.add_argument("repository")
    parser.add_argument("changes", type=int, help="how many changes to plan")
    parser.add_argument("--per-commit", type=int, default=3, help="the most templates to take from one commit")
    parser.add_argument("--root", help="plan this template whenever one in or below its folder changes")
    parser.add_argument("--project-file", help="a count-macro.toml to put at the top of the clone")
    parser.add_argument("--plans", type=Path, help="a folder for the output of each plan that does not exit with 0")
    parser.add_argument("--region", help="the region of every plan")
    parser.add_argument("-p", dest="values", action="append", default=[], help="Key=Value, where a template has Key")
    options = parser.parse_args()

    verdicts: Counter[str] = Counter()
    with TemporaryDirectory() as folder:
        clone = Path(folder)
        _git(Path.cwd(), "clone", "--quiet", options.repository, folder)
        if options.project_file:
            shutil.copy(options.project_file, clone / "count-macro.toml")
        for commit, template in islice(_changes(clone, options.root, options.per_commit), options.changes):
            command = [COMMAND, "plan", template, "--from", f"git:{commit}^", "--format", "json"]
            command += _inputs(clone / template, options.region, options.values)
            done = subprocess.run(command, cwd=clone, capture_output=True, text=True, check=False)
            verdict = _verdict(done)
            verdicts[verdict] += 1
            print(f"{verdicts.total():4} {commit[:10]} {template}: {verdict}", flush=True)
            if options.plans and done.returncode:
                options.plans.mkdir(exist_ok=True)
                (options.plans / f"{verdicts.total()}.out").write_text(done.stdout)
                (options.plans / f"{verdicts.total()}.err").write_text(done.stderr)
    for verdict, count in sorted(verdicts.items()):
        print(f"{verdict}: {count} of {verdicts.total()}")


if __name__ == "__main__":
    main()
