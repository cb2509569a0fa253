"""Writes a template as a person would, so that every YAML reader gets the same tree back."""

import json
import os
import re
import shutil
from pathlib import Path
from typing import Any

import yaml

from ..core.values import Json, encode
from ..reporting.findings import Finding, InputError
from .parsing import STANDARD
from .reader import WRITTEN_TAGS, function_for

_TAGS = {function_for(tag): f"!{tag}" for tag in WRITTEN_TAGS}
_FLOW_WIDTH = 100
# Text to PyYAML, but a number or boolean to a reader of another YAML version. An account ID may start with 0.
_AMBIGUOUS = re.compile(r"[yYnN]|[-+]?\.?[0-9][0-9_]*\.?[0-9_]*(?:[eE][-+]?[0-9]+)?|0o[0-7]+")
_ODD_BREAK = re.compile("[\r\x85\u2028\u2029\ufeff]")


def to_json(template: Json) -> str:
    return json.dumps(template, indent=2) + "\n"


def to_yaml(template: Json) -> str:
    return str(yaml.serialize(_mapping(template), Dumper=_Dumper, allow_unicode=True, width=2**30))


def names_folder(path: str) -> bool:
    return not os.path.basename(path) or os.path.isdir(path)


def write_atomically(path: str, content: str | bytes) -> None:
    """The file holds either what it held or all of the content. A device or pipe is written to directly."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            Path(path).write_bytes(data)
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".count-macro-{os.urandom(8).hex()}")
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(Finding(path, f"The file cannot be written: {error.strerror}.", "Check the path.")) from None


def _node(value: Json) -> Any:
    if isinstance(value, dict):
        return _function(value) or _mapping(value)
    if isinstance(value, list):
        return yaml.SequenceNode(f"{STANDARD}seq", [_node(item) for item in value], flow_style=False)
    if isinstance(value, str):
        return yaml.ScalarNode(f"{STANDARD}str", value, style=_style(value))
    return yaml.representer.SafeRepresenter().represent_data(value)


def _mapping(value: dict[str, Json]) -> Any:
    return yaml.MappingNode(f"{STANDARD}map", [(_node(k), _node(v)) for k, v in value.items()], flow_style=False)


def _function(value: dict[str, Json]) -> Any:
    """The short form, if it reads back as this very value."""
    if len(value) != 1 or not value.keys() <= _TAGS.keys():
        return None
    [(name, argument)] = value.items()
    if name == "Fn::GetAtt":  # Readers split the short form's text at the first dot.
        if not isinstance(argument, list):
            return None
        if all(isinstance(part, str) for part in argument) and ".".join(argument).split(".", 1) == argument:
            argument = ".".join(argument)
    if not isinstance(argument, str if name in ("Ref", "Condition") else str | list):
        return None
    node = _node(argument)
    node.tag = _TAGS[name]
    if isinstance(argument, list):
        text = encode(argument)
        node.flow_style = len(text) <= _FLOW_WIDTH and "\\n" not in text
    return node


def _style(text: str) -> str | None:
    if _ODD_BREAK.search(text):
        return '"'
    if "\n" in text:
        # A block would swallow the blank line after it if it kept its own, and cannot start with a tab.
        plain_ends = text.strip() and not text.endswith("\n\n") and not text.startswith("\t")
        return "|" if plain_ends and not yaml.reader.Reader.NON_PRINTABLE.search(text) else '"'
    return "'" if _AMBIGUOUS.fullmatch(text) else None


class _Dumper(yaml.SafeDumper):
    """A dumper that indents lists, leaves `!Ref Name` unquoted, keeps scripts in blocks and parts sections."""

    _section = None

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def choose_scalar_style(self) -> Any:
        event: Any = self.event
        if event.style == "|" and not self.flow_level and not self.simple_key_context:
            return "|"  # PyYAML would quote a block that holds a tab or a space before a line break.
        if event.tag.startswith("!") and not event.style and event.value:
            analysis = self.analyze_scalar(event.value)
            needs_no_quotes = analysis.allow_flow_plain if self.flow_level else analysis.allow_block_plain
            if needs_no_quotes:
                return ""
        return super().choose_scalar_style()

    def expect_block_mapping_key(self, first: bool = False) -> None:
        if isinstance(self.event, yaml.ScalarEvent):
            if not first and (self.indent == 0 or (self.indent == 2 and self._section == "Resources")):
                if self.column:
                    self.write_line_break()
                self.write_line_break()
            if self.indent == 0:
                self._section = self.event.value
        super().expect_block_mapping_key(first)
