"""The one parser for expressions. It knows nothing of which names exist."""

import re
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from ...core.diagnostics import Fault, shorten
from ...core.limits import DEFAULT_LIMITS, too_deep
from ...core.values import whole_number

_TOKEN = re.compile(
    r"""\s*(?:
        (?P<number>[0-9]+(?!\w))
      | (?P<name>(?:AWS::)?\w+)(?:::(?P<fact>\w+)|(?P<fields>(?:\.[\w-]+)*))
      | '(?P<text>[^']*)'
      | (?P<sign>[<>=!]=|[-+*/%<>()|])
      | (?P<other>\S)
    )""",
    re.VERBOSE,
)
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")


class Literal(NamedTuple):
    value: int | str


class Name(NamedTuple):
    """`Each`, `Each.Disk.Size` (fields) or `Each::Index` (a fact)."""

    head: str
    fields: tuple[str, ...]
    fact: str | None
    written: str


class Operation(NamedTuple):
    """Operators of one rank, applied from the left. Flat, so that a long sum does not nest."""

    first: "Node"
    rest: "tuple[tuple[str, Node], ...]"


class Call(NamedTuple):
    filter: str
    arguments: "tuple[Node, ...]"


class Filtered(NamedTuple):
    """Filters, applied from the left."""

    first: "Node"
    calls: tuple[Call, ...]


Node: TypeAlias = Literal | Name | Operation | Filtered


class Expression(NamedTuple):
    """`names` and `calls` are all that it holds, at any depth."""

    root: Node
    names: tuple[Name, ...]
    calls: tuple[Call, ...] = ()

    @property
    def computes(self) -> bool:
        """Whether it has an operator or a filter."""
        return isinstance(self.root, Operation | Filtered)


class BadSyntax(Fault):
    """The text is no expression, which is an error only if it was meant to be one."""


def parse(text: str, most_depth: int = DEFAULT_LIMITS.depth) -> Expression:
    return _Parser(text, most_depth).expression()


def parse_or_none(text: str) -> Expression | None:
    try:
        return parse(text)
    except BadSyntax:
        return None


def heads(text: str) -> list[str]:
    """The names that text uses, in order, whether or not it parses. A filter's is none."""
    tokens = [None, *_TOKEN.finditer(text.rstrip())]
    return [
        token["name"]
        for before, token in pairwise(tokens)
        if token and token["name"] and not (before and before["sign"] == "|")
    ]


class _Parser:
    def __init__(self, text: str, most_depth: int) -> None:
        self._text, self._most_depth = text, most_depth
        self._tokens = _TOKEN.finditer(text.rstrip())
        self._token = next(self._tokens, None)
        self._names: list[Name] = []
        self._calls: list[Call] = []

    def expression(self) -> Expression:
        root = self._filtered(0)
        if self._token:
            raise self._unexpected()
        return Expression(root, tuple(self._names), tuple(self._calls))

    def _filtered(self, depth: int) -> Node:
        first, calls = self._sum(depth), []
        if sign := self._take(*COMPARISONS):
            first = Operation(first, ((sign, self._sum(depth)),))
        while self._take("|"):
            if not self._is("name"):
                raise self._unexpected()
            name, arguments = self._advance()[0].strip(), []
            while self._token and self._token["sign"] in (None, "(", "-"):
                arguments.append(self._operand(depth))
            calls.append(Call(name, tuple(arguments)))
            self._calls.append(calls[-1])
        if calls and self._token and self._token["sign"] != ")":
            raise self._unexpected("To go on from a filter's result, put it in parentheses: (Each | lower) == 'a'")
        return Filtered(first, tuple(calls)) if calls else first

    def _sum(self, depth: int) -> Node:
        first, rest = self._product(depth), []
        while sign := self._take("+", "-"):
            rest.append((sign, self._product(depth)))
        return Operation(first, tuple(rest)) if rest else first

    def _product(self, depth: int) -> Node:
        first, rest = self._operand(depth), []
        while sign := self._take("*", "/", "%"):
            rest.append((sign, self._operand(depth)))
        return Operation(first, tuple(rest)) if rest else first

    def _operand(self, depth: int) -> Node:
        if self._take("("):
            if depth >= self._most_depth:
                raise too_deep(self._most_depth)
            inner = self._filtered(depth + 1)
            if not self._take(")"):
                raise self._unexpected()
            return inner
        minus = self._take("-") or ""
        if self._is("number"):
            return Literal(whole_number(minus + self._advance()["number"], "A number"))
        if self._is("text") and not minus:
            return Literal(self._advance()["text"])
        if minus or not self._is("name"):
            raise self._unexpected()
        token = self._advance()
        fields = tuple(token["fields"].split(".")[1:]) if token["fields"] else ()
        self._names.append(Name(token["name"], fields, token["fact"], token[0].strip()))
        return self._names[-1]

    def _is(self, kind: str) -> bool:
        return self._token is not None and self._token[kind] is not None

    def _take(self, *signs: str) -> str | None:
        return self._advance()["sign"] if self._token and self._token["sign"] in signs else None

    def _advance(self) -> re.Match[str]:
        token = self._token
        if token is None:
            raise self._unexpected()
        self._token = next(self._tokens, None)
        return token

    def _unexpected(self, fix: str = "Write one such as Each.Size, Each::Index + 1 or Each | lower") -> BadSyntax:
        found = f"{shorten(self._token[0].strip(), 30)} is unexpected" if self._token else "it ends too soon"
        return BadSyntax(
            f"The expression {shorten(self._text)} does not parse: {found}.",
            fix + "; ${!...} keeps the text as it is.",
        )
