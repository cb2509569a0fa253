"""The record of what a build was made from, and the test that a later command would still make the same."""

import json
import os
import shlex
from dataclasses import asdict, dataclass
from hashlib import sha256

from ...core.diagnostics import shorten
from ...documents.files import DISK
from ...documents.writer import write_atomically
from ...reporting.findings import Failure, InputError
from .invocation import BUILD_FOLDER, BUILT_NAME, Invocation
from .recording import RecordedFiles, changed_files, digest_of
from .tree import Tree

# It lies in the build's folder, which every `sam build` empties.
_RECORD = "count-macro.json"


@dataclass(frozen=True)
class Build:
    """What went into a built template. It holds no NoEcho value."""

    source: str
    template: str | None  # The digest of the built template.
    files: dict[str, str | None]  # Digests by path.
    shape: str  # A digest of each stack's expansion and of the values that shaped it.
    values: dict[str, str]
    given: dict[str, str]


def record_build(invocation: Invocation, tree: Tree, files: RecordedFiles) -> None:
    folder = invocation.setting("build_dir") or BUILD_FOLDER
    if built := digest_of(os.path.join(folder, BUILT_NAME)):
        source = tree.stacks[""].expanded.document.path
        build = Build(source, built, files.digests, _shape(tree), tree.values, tree.given)
        write_atomically(os.path.join(folder, _RECORD), json.dumps(asdict(build), indent=2) + "\n")


def find_build(invocation: Invocation) -> Build | None:
    """None if the command's template is a source. Raises `Failure` for a build that has no record."""
    template = invocation.template
    folder, name = os.path.split(os.path.abspath(template))
    record = os.path.join(folder, _RECORD)
    is_built = folder.endswith(os.sep + BUILD_FOLDER) or os.path.exists(record)
    if name != BUILT_NAME or not is_built:
        return None
    try:
        build = Build(**json.loads(DISK.read_text(record)))
    except (InputError, ValueError, TypeError):
        build = None
    if build is None or build.template != digest_of(template):
        cause = f"{template} is not a build that count-macro sam made, so it may lack copies or be out of date."
        raise Failure(f"{cause} {_how_to_build(invocation, None, {})}")
    return build


def check_build(build: Build, invocation: Invocation, tree: Tree) -> None:
    """Raises `Failure` unless the build is what `tree` would give."""
    changed = changed_files(build.files)
    differing = [name for name, text in tree.values.items() if build.values.get(name) != text]
    if changed:
        reason = f"{shorten(', '.join(map(os.path.normpath, changed)), 300)} changed after it was made"
    elif build.shape == _shape(tree):
        return
    elif differing:
        name = differing[0]
        built_with = f"{name}={shorten(build.values[name])}" if name in build.values else f"no value for {name}"
        reason = f"it was made with {built_with}, and this command has {name}={shorten(tree.values[name])}"
    else:
        reason = "the region, the account, a value in SSM or S3, or the version of count-macro is another one now"
    fix = _how_to_build(invocation, build.source, tree.values)
    raise Failure(f"The build is out of date: {reason}. {fix}")  # A finding would shorten a long command.


def _shape(tree: Tree) -> str:
    shapes = {name: [stack.template, stack.shaping] for name, stack in tree.stacks.items()}
    return sha256(json.dumps(shapes, sort_keys=True).encode()).hexdigest()


def _how_to_build(invocation: Invocation, source: str | None, values: dict[str, str]) -> str:
    folder = os.path.relpath(os.path.dirname(os.path.abspath(invocation.template)))
    is_config_named = invocation.config_file and "config_file" in invocation.typed
    options = {
        "--template-file": None if source == "template.yaml" else source,
        "--build-dir": None if folder == BUILD_FOLDER else folder,
        "--config-file": os.path.abspath(str(invocation.config_file)) if is_config_named else None,
        "--config-env": invocation.setting("config_env"),
        "--region": invocation.setting("region"),
        "--profile": invocation.setting("profile"),
    }
    words = [word for option, value in options.items() if value for word in (option, value)]
    if values:
        words += ["--parameter-overrides", *(f"{name}={_quoted(text)}" for name, text in values.items())]
    return f"Run: {shlex.join(['count-macro', 'sam', 'build', *words])}"


def _quoted(text: str) -> str:
    """The SAM CLI takes off quotes of its own, after the shell."""
    if text and not any(character in text for character in " \"'\\"):
        return text
    return '"' + text.replace('"', '\\"') + '"'
