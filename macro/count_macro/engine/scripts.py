"""Finds a resource's own name in its scripts, so that cfn-init and cfn-signal follow the copy."""

import re

from .values import Json, function_name

_REACH = 2000  # How far back a command is searched for.
_GAP = r"(?:\s|\\\r?\n)"
_QUOTE = r"""(?:\\?["'])?"""
_LONG_FLAG = re.compile(rf"(?<![\w-])--resource{_QUOTE}(?:{_GAP}+|=){_QUOTE}\Z")
_SHORT_FLAG = re.compile(rf"""(?<![^\s"'])-r{_QUOTE}{_GAP}+{_QUOTE}\Z""")
_LINE_END = re.compile(r"(?<![\\^`])(?<![\\^`]\r)\n")  # Not after a shell's sign for a continued line.
_ENCLOSED = re.compile(r""""[^"]*"|'[^']*'|\$\([^()]*\)""")
_COMMAND_END = re.compile(r"[;|]|&&")
_CFN_COMMAND = re.compile(r"(?<![\w-])cfn-[a-z]")
_WORD_END = re.compile(r"""["']?(?:\Z|[\s;&|<>)`,\]\\])""")
_SECTION = re.compile(r"(?<!\w)Resources\.\Z")


def own_name_positions(text: str, name: str, around: tuple[str, str]) -> list[int]:
    """Where `name` means the resource. `around` is the text that an `Fn::Join` puts before and after."""
    before, after = around
    script, positions = before + text + after, []
    start = script.find(name, len(before), len(before) + len(text))
    while start >= 0:
        if _means_resource(script, start, start + len(name)):
            positions.append(start - len(before))
        start = script.find(name, start + len(name), len(before) + len(text))
    return positions


def _means_resource(script: str, start: int, end: int) -> bool:
    if script.startswith(".", end):
        return bool(_SECTION.search(script, max(0, start - 10), start))
    flag_start = max(0, start - 100)
    if not _WORD_END.match(script, end) or script.find("-r", flag_start, start) < 0:
        return False
    if _LONG_FLAG.search(script, flag_start, start):
        return True
    flag = _SHORT_FLAG.search(script, flag_start, start)
    if flag is None:
        return False
    line = _LINE_END.split(script[max(0, start - _REACH) : flag.start()])[-1]
    line = _ENCLOSED.sub(lambda enclosed: _COMMAND_END.sub(" ", enclosed[0]), line)
    return bool(_CFN_COMMAND.search(_COMMAND_END.split(line)[-1]))


def surroundings(delimiter: str, items: list[Json], name: str) -> dict[int, tuple[str, str]]:
    """For each item of an `Fn::Join` that holds `name`, the text before and after it."""
    texts = [_stand_in(item) for item in items]
    found, before = {}, ""
    for index, text in enumerate(texts):
        if name in text:
            found[index] = (before, "".join(delimiter + later[:2] for later in texts[index + 1 : index + 4]))
        before = (before + text + delimiter)[-_REACH:]
    return found


def _stand_in(item: Json) -> str:
    """A `Ref` is taken to continue a word, and any other function, such as an optional flag, to end it."""
    function = function_name(item)
    if function == "Fn::Sub":
        item = item[function][0] if isinstance(item[function], list) and item[function] else item[function]
    if isinstance(item, str):
        return item
    return " " if function and function not in ("Ref", "Fn::GetAtt") else "$"
