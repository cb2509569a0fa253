"""The limits on an expansion, and the budget that refuses an excess before the work is done."""

from typing import NamedTuple

from .diagnostics import Fault, Overrun
from .values import CONTAINERS, Json, encode, function_name, json_size

# One character is at most this many bytes of JSON (`\u001f`).
BYTES_PER_CHARACTER = 6
MOST_OPERANDS = 10  # What CloudFormation takes in one Fn::And or Fn::Or.


class Cost:
    """The steps of work that an operation is charged. A step is about a microsecond."""

    DECISION = 3
    OPERATION = 1
    FILTER = 2
    LETTERS_PER_STEP = 4  # Of text that is looked at letter by letter.
    DATA_BYTES_PER_STEP = 10  # Of a list or mapping that a filter goes through, as JSON.
    FIELD = 2
    MISSING_FIELD = 10
    LAZY_VALUE = 2
    COMPUTED_NAME = 20
    CIDR_BLOCK = 5
    ADDRESS = 20
    ITEM = 1  # Looking at an item of a list, or a node of a tree.
    CHARACTERS_PER_STEP = 100  # Of text that is scanned or copied.
    PARSED_CHARACTER = 1
    # Not charged but granted: at the start for each byte that the result may have, and as each item or copy comes up.
    ALLOWED_PER_BYTE = 0.6
    ALLOWED_PER_ITEM = 40
    ALLOWED_PER_COPY = 1000


COPY_OVERHEAD = 40  # The punctuation around a copy and the keys that the macro adds to it, in bytes.
_BYTES_PER_ITEM = 100
_MOST_BYTES_MADE = 16  # Times the limit on the result, since the bytes are counted generously and with scratch values.
_MEASURED_FROM = 4  # Times the same. Below it, the whole result is made, so that the error can give its size.


class Limits(NamedTuple):
    """The most that an expansion may make or visit. The first three are CloudFormation's quotas."""

    resources: int = 500
    outputs: int = 200
    template_bytes: int = 1_000_000
    items: int = 100_000
    depth: int = 100


DEFAULT_LIMITS = Limits()


class Budget:
    """Counts the items that loops visit, the bytes that they make and the steps that they take.

    Measuring the result would take as long as sending it, so whatever makes text or a container first spends an upper
    bound for it. The result is measured only if `spent` ends above the limit. The expansion stops when the bytes or the
    steps are so many that no real template needs them.
    """

    def __init__(self, limits: Limits, source_size: int = 0) -> None:
        self.limits = limits
        self.spent = source_size
        self._ceiling = _MOST_BYTES_MADE * limits.template_bytes + source_size
        self._steps_left = Cost.ALLOWED_PER_BYTE * max(limits.template_bytes, DEFAULT_LIMITS.template_bytes)
        self._visited = self._measured = 0

    @property
    def may_be_too_large(self) -> bool:
        return self.spent > self.limits.template_bytes

    def spend(self, size: int) -> None:
        self.spent += size
        if self.spent > self._ceiling:
            raise self._too_much()

    def spend_on(self, value: Json) -> None:
        size = json_size(value) if isinstance(value, (str, *CONTAINERS)) else len(repr(value))
        if size > self.limits.template_bytes and isinstance(value, CONTAINERS):
            raise self._too_much()
        self.spend(size)

    def count_finished(self, part: Json) -> None:
        """A finished part of the result. Once much is spent, measuring these stops a result that cannot fit."""
        if self.spent > _MEASURED_FROM * self.limits.template_bytes:
            self._measured += json_size(part)
            if self._measured > self.limits.template_bytes:
                raise self._too_much()

    def allow(self, size: int) -> None:
        """Raises the ceiling, for source that was charged but is not rendered."""
        self._ceiling += size

    def work(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise self._too_much()

    def scan(self, text: str) -> None:
        self.work(len(text) // Cost.CHARACTERS_PER_STEP)

    def take_item(self) -> None:
        """Each item earns what ordinary options need, so only a loop that does far more per item runs out."""
        self._steps_left += Cost.ALLOWED_PER_ITEM
        self._ceiling += _BYTES_PER_ITEM

    def take_copies(self, count: int) -> None:
        self._steps_left += Cost.ALLOWED_PER_COPY * count

    def _too_much(self) -> Fault:
        return Overrun(
            f"The loops make or compute too much for the limit of {self.limits.template_bytes:,} bytes.",
            "Use fewer items, smaller bodies and options, or nested stacks.",
        )

    def visit(self, count: int) -> None:
        if self._visited + count > self.limits.items:
            kind = Fault if count > self.limits.items else Overrun
            raise kind(
                f"The loops would visit more than the limit of {self.limits.items:,} items.",
                f"Loop over fewer: a template holds at most {self.limits.resources:,} resources.",
            )
        self._visited += count


def too_deep(most: int) -> Fault:
    return Fault(f"The nesting is deeper than the limit of {most}.", "Flatten it.")


def admit(node: Json, limits: Limits, depth: int = 0) -> str:
    """The compact JSON of a part of the input that lies `depth` levels down, if it is not nested too deeply."""
    room = limits.depth - depth
    try:
        text = encode(node)
    except RecursionError:
        raise too_deep(limits.depth) from None
    except (TypeError, ValueError):
        raise Fault("This holds a key or number that JSON cannot carry.", "Write it as text.") from None
    if text.count("{") + text.count("[") > room and _is_deeper(node, room):
        raise too_deep(limits.depth)
    return text


def effort(node: Json) -> int:
    """The steps to render and evaluate a node once. Data without a function or placeholder is shared, and free."""
    if isinstance(node, str):
        return node.count("${") + len(node) // Cost.CHARACTERS_PER_STEP
    if not isinstance(node, CONTAINERS):
        return 0
    parts = [*node, *node.values()] if isinstance(node, dict) else node
    inner = sum(map(effort, parts))
    if not (inner or function_name(node)):
        return 0
    return inner + 1 + len(node) // Cost.CHARACTERS_PER_STEP


def _is_deeper(node: Json, room: int) -> bool:
    layer = [node]
    for _ in range(room + 1):
        layer = [part for part in layer if isinstance(part, CONTAINERS)]
        if not layer:
            return False
        layer = [child for part in layer for child in (part.values() if isinstance(part, dict) else part)]
    return True
