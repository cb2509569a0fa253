"""The engine's three shortcuts change no result: each is switched off, and the replies are compared."""

import json

import pytest

from count_macro.core.limits import Budget
from count_macro.engine import charges
from count_macro.engine.fragment import Screen
from tests.support.cases import invoke
from tests.support.mutation import EVENTS, spoiled

SPOILED = range(10_000, 11_500)


def without_screen(patch):
    patch.setattr(Screen, "may_change", lambda self, text: True)


def measuring_every_result(patch):
    """The budget spares the measuring of a result that was charged less than the limit."""
    patch.setattr(Budget, "may_be_too_large", property(lambda self: True))


def without_numerals(patch):
    patch.setattr(charges, "_item_slot", lambda written, site: 0)


def replies(events):
    return [json.dumps(invoke(event)[0]) for event in events]


@pytest.fixture(scope="module")
def events():
    return [*EVENTS, *map(spoiled, SPOILED)]


@pytest.fixture(scope="module")
def expected(events):
    return replies(events)


@pytest.mark.parametrize("switch_off", [without_screen, measuring_every_result, without_numerals])
def test_a_fast_path_changes_no_reply(switch_off, events, expected, monkeypatch):
    switch_off(monkeypatch)
    assert [(fast, slow) for fast, slow in zip(expected, replies(events), strict=True) if fast != slow] == []
