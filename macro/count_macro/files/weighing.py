"""Refuses a huge file from its parser events alone, which is many times quicker than building its tree."""

from contextlib import suppress
from typing import Any

import yaml

from ..engine.limits import Limits
from .events import Malformed, parse_events, start_of
from .source import Source

MOST_DEPTH = Limits().depth
# A node weighs its characters plus a fixed part. A real 1 MB template fits.
_NODE_WEIGHT, _MOST_WEIGHT = 24, 6_000_000


def weight_of(event: Any) -> int:
    return _NODE_WEIGHT + len(getattr(event, "value", ""))


def refuse_excess(source: Source) -> None:
    """Any other fault is left to the tree's builder, which stops at the same place."""
    if len(source.text) * (_NODE_WEIGHT + 1) <= _MOST_WEIGHT:
        return
    weight = depth = 0
    with suppress(Malformed):
        for event in parse_events(source):
            if isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
                continue
            depth += isinstance(event, yaml.CollectionStartEvent)
            weight += weight_of(event)
            if weight > _MOST_WEIGHT or depth > MOST_DEPTH:
                break
    if weight > _MOST_WEIGHT:
        raise Malformed(start_of(event), "The file holds far more than CloudFormation's limit of 1 MB.", "Split it.")
