"""From the SAM CLI's arguments to its exit code."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ...aws.sam_cli import find_sam, run_sam
from ...reporting.findings import Failure, Finding, gathering
from .builds import Build, check_build, find_build, record_build
from .invocation import Invocation, read_invocation
from .output import FOLDER, write_tree
from .recording import RecordedFiles, changed_files
from .tree import Tree, expand_tree

Report = Callable[[Iterable[Finding]], None]


def run_on_copies(arguments: Sequence[str], macro_name: str | None, report: Report) -> int:
    """`report` is given the warnings before `sam` starts, and the faults that come up while it watches."""
    find_sam()
    invocation = read_invocation(list(arguments))
    if invocation is None:
        return run_sam(arguments)
    session = _Session(invocation, macro_name, report)
    if build := find_build(invocation):
        session.check(build)
        return run_sam(arguments)
    return session.run()


class _Session:
    """One run of a command that takes a template."""

    def __init__(self, invocation: Invocation, macro_name: str | None, report: Report) -> None:
        self._invocation, self._macro_name, self._report = invocation, macro_name, report
        self._files = RecordedFiles()

    def check(self, build: Build) -> None:
        """A command that deploys nothing takes the values that the build was given, unless it has its own."""
        fallback = {} if self._invocation.command.goes_by_stack else build.given
        tree = self._expand(build.source, fallback)
        with gathering(tree.warnings):
            check_build(build, self._invocation, tree)
        self._report(tree.warnings)

    def run(self) -> int:
        invocation = self._invocation
        tree, template = self._write()
        options = ["--template-file", template]
        env = {}
        if invocation.setting("save_params"):  # It would save the option, and does not save the variable.
            options = []
            env = {"SAM_TEMPLATE_FILE": template}
        if invocation.config_file:
            options += ["--config-file", os.path.abspath(invocation.config_file)]
        arguments = [*invocation.head, *options, *self._with_static_files(invocation.tail)]
        if invocation.name == "sync" and invocation.setting("watch"):
            code = run_sam(arguments, env=env, while_running=self._write_if_changed)
        else:
            code = run_sam(arguments, env=env)
        if invocation.name == "build" and code == 0:
            record_build(invocation, tree, self._files)
        if invocation.setting("guided") or invocation.setting("save_params"):
            self._report(self._move_saved_configuration())
        return code

    def _expand(self, source: str, fallback: dict[str, str]) -> Tree:
        self._files = RecordedFiles()
        with self._in_the_words_of_sam():
            return expand_tree(source, self._invocation, self._macro_name, self._files, fallback)

    def _write(self) -> tuple[Tree, str]:
        tree = self._expand(self._invocation.template, {})
        self._report(tree.warnings)
        return tree, write_tree(tree, self._invocation)

    def _write_if_changed(self) -> None:
        if not changed_files(self._files.digests):
            return
        try:
            self._write()
        except Failure as failure:
            cause = f"{failure.message} The last good result stays until an input changes again.".strip()
            self._report(failure.findings)
            self._report([Finding(self._invocation.template, cause, "", severity="warning")])

    def _with_static_files(self, tail: list[str]) -> list[str]:
        """`sam local start-api` looks for them beside the template. Of two options, it takes the last."""
        folder = self._invocation.setting("static_dir") or "public"
        path = os.path.abspath(os.path.join(os.path.dirname(self._invocation.template), folder))
        if self._invocation.name == "local start-api" and os.path.isdir(path):
            return [*tail, "--static-dir", path]
        return tail

    def _move_saved_configuration(self) -> Iterator[Finding]:
        """The SAM CLI saves a new samconfig beside the template that it was given, where no later run would look."""
        for saved in [*Path(FOLDER).glob("*.toml"), *Path(FOLDER).glob("samconfig.y*ml")]:
            target = Path(self._invocation.config_folder, saved.name)
            if target.exists():
                cause = f"The SAM CLI saved its settings here, and {target} does not have them."
                yield Finding(str(saved), cause, f"Copy them to {target}, and delete this file.", severity="warning")
            else:
                shutil.move(saved, target)

    @contextmanager
    def _in_the_words_of_sam(self) -> Iterator[None]:
        """The advice of the other commands names their own -p."""
        takes_overrides = self._invocation.command.takes_overrides
        way = "with --parameter-overrides " if takes_overrides else "in the samconfig's parameter_overrides, as "
        try:
            yield
        except Failure as failure:
            fixes = [
                each.fix.replace("with -p ", way).replace(", or use --resolve-ssm", "") for each in failure.findings
            ]
            failure.findings = tuple(each._replace(fix=fix) for each, fix in zip(failure.findings, fixes, strict=True))
            raise
