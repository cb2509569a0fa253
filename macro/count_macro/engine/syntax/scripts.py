"""Finds a resource's name in scripts, so that cfn-init and cfn-signal follow the copy."""

import re
from functools import lru_cache

from ...core.templates import walk
from ...core.values import Json, function_name

_REACH = 500  # How far back, across the items of a list, a command is looked for.
_GAP = r"(?:\s|\\\r?\n)++"
_QUOTE = r"""(?:\\?["'])?"""
_WORD_END = r"""(?=["']?(?:\Z|[\s;&|<>)`,\]\\]))"""
_SEPARATOR = r"[;|]|&&|(?<=\s)&(?=\s)"
_LINE_END = r"(?<![\\^`])(?<![\\^`]\r)\n"  # Not after a shell's sign for a continued line.
_LONG_OPTION = r"(?:--resource|--logical-resource-id|(?i:-LogicalResourceId))"
_SIGNAL_OPTIONS = ("--logical-resource-id", "-logicalresourceid")
_UNKNOWN_TEXT = "\v"  # Stands for a function in an `Fn::Join`, which may end a word or a whole command.
# One of AWS's helpers or something named after it, or any script.
_PROGRAM = re.compile(r"cfn-(?:init|signal|get-metadata|hup|elect-cmd|send-cmd)[\w-]*|.*\.(?:exe|sh|py|ps1|cmd|bat)")
_COMMAND_START = re.compile(rf"[\n`(&{_UNKNOWN_TEXT}]")
# What may stand before a command's name: a keyword, a wrapper, an option, a number or a variable.
_PREFIX = re.compile(r"sudo|exec|env|time(?:out)?|nohup|then|else|elif|do|if|while|until|trap|[!{]|-.*|\d+|\w+=.*")
# These take files, and have a `-r` of their own.
_FILE_TOOL = re.compile(
    r"(?:.*/)?(?:g?(?:un)?zip|[ef]?grep|rg|s?cp|rsync|rm|mv|ls|tar|diff|ch(?:mod|own|grp)|touch|sed)"
)
_ENCLOSED = re.compile(r""""[^"\n]*"|'[^'\n]*'|`[^`\n]*`|\$\([^()\n]*\)""")


@lru_cache(maxsize=64)
def _landmarks(name: str) -> re.Pattern[str]:
    name = re.escape(name)
    return re.compile(
        rf"(?<![\w-])(?P<command>cfn-[a-z][\w.-]*+(?![/\\]\w))|(?P<end>{_SEPARATOR}|{_LINE_END})"
        rf"|(?<![\w-]){_LONG_OPTION}{_QUOTE}(?:{_GAP}|[=:]){_QUOTE}(?P<long>{name}){_WORD_END}"
        rf"""|(?<![^\s"'])-r(?:{_QUOTE}{_GAP})?{_QUOTE}(?P<short>{name}){_WORD_END}"""
        rf"|(?<!\w)Resources\.(?P<path>{name})\."
    )


def name_positions(text: str, name: str, around: tuple[str, str]) -> list[int]:
    """Where `name` means the resource. `around` is the text that an `Fn::Join` puts before and after."""
    script = around[0] + text + around[1]
    if f"Resources.{name}." not in script and not re.search(re.escape(name) + _WORD_END, script):
        return []  # Most often the name only starts a longer word, and the slower scan can be spared.
    positions, start, in_command = [], 0, False
    for mark in _landmarks(name).finditer(_ENCLOSED.sub(_without_separators, script)):
        kind = str(mark.lastgroup)
        if kind == "end":
            start = mark.end()
            in_command = False
        elif kind == "command":
            in_command = in_command or _is_run(mark[0], script[max(start, mark.start() - _REACH) : mark.start()])
        elif in_command or kind != "short":
            positions.append(mark.start(kind) - len(around[0]))
    return [position for position in positions if 0 <= position <= len(text) - len(name)]


def _is_run(word: str, before: str) -> bool:
    """Whether a `cfn-` word is a program that is run, and not a file that a command mentions.

    A name that is not renamed sends a signal astray, so in doubt a program counts as run, whatever wraps it.
    """
    earlier = _COMMAND_START.split(before)[-1].split(" ")[:-1]  # The last piece is the word's own folder.
    earlier = [each for piece in earlier for each in piece.replace('"', " ").replace("'", " ").split()]
    if _PROGRAM.fullmatch(word):
        return not any(map(_FILE_TOOL.fullmatch, earlier))
    return "." not in word and all(map(_PREFIX.fullmatch, earlier))


def _without_separators(enclosed: re.Match[str]) -> str:
    """A `;` in an argument does not end the command, unless the quotes hold a script of their own."""
    return enclosed[0] if "cfn-" in enclosed[0] else re.sub("[;|&]", ",", enclosed[0])


def surroundings(delimiter: str, items: list[Json], name: str, around: tuple[str, str]) -> dict[int, tuple[str, str]]:
    """For each of the joined items that holds `name`, the text before and after it."""
    texts = [_stand_in(item) for item in items]
    found = {}
    before = around[0]
    for index, text in enumerate(texts):
        if any(isinstance(node, str) and name in node for _, node in walk(items[index])):
            later = texts[index + 1 : index + 4]  # Enough to tell whether the word ends.
            after = "".join(delimiter + each[:2] for each in later)
            found[index] = (before, after + around[1] if len(later) < 3 else after)
        before = (before + text + delimiter)[-_REACH:]
    return found


def is_command(items: list[Json], name: str) -> bool:
    """Whether a list is a command and its arguments, as cfn-init's `commands` take it, that may name the resource."""
    if name not in items and f"-r{name}" not in items:
        return False
    words = (item for item in items if isinstance(item, str))
    return any(word.lower() in _SIGNAL_OPTIONS or re.search(r"(?<![\w-])cfn-[a-z.-]+\Z", word) for word in words)


def _stand_in(item: Json) -> str:
    """A `Ref` is taken to continue a word, and any other function, such as an optional flag, to end it."""
    function = function_name(item)
    argument = item[function] if function else None
    if function == "Fn::Sub":
        item = argument[0] if isinstance(argument, list) and argument else argument
    elif function == "Fn::Join" and isinstance(argument, list) and list(map(type, argument)) == [str, list]:
        item = argument[0][:10].join(map(_stand_in, argument[1]))
    if isinstance(item, str):
        return item
    return _UNKNOWN_TEXT if function and function not in ("Ref", "Fn::GetAtt") else "$"
