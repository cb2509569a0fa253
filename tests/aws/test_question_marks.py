"""A stack's template is read although CloudFormation has put `?` for each character outside ASCII."""

import json

import pytest

from count_macro.aws.question_marks import could_be, parse_returned, restored
from count_macro.documents.reader import parse_template


def returned(text):
    return parse_returned(text.encode("ascii", "replace").decode(), "stack").tree


@pytest.mark.parametrize(
    "text",
    [
        "A: é",
        "A: é b",
        "A: [é, 東京, éa]",
        "A:\n  - é b\n  - {é: ü}",
        "A: {東京: 1, 大阪: 2, ab: 3}",
        "A: !Sub 🙂 ${B}",
        "A: cron(0 12 * * ? *)\nB: é",
        json.dumps({"A": {"東京": "色", "大阪": "赤"}}, ensure_ascii=False),
    ],
)
def test_it_is_read_and_spelt_again_as_the_local_template_has_it(text):
    local = parse_template(text, "local").tree
    assert restored(returned(text), local) == local


def test_a_byte_order_mark_is_no_part_of_the_first_key():
    assert returned("\ufeffResources: {}") == {"Resources": {}}


def test_yamls_own_question_mark_still_starts_a_key():
    assert returned("A:\n  ? long\n  : value\n") == {"A": {"long": "value"}}


def test_text_in_another_place_is_spelt_only_if_one_spelling_fits():
    assert restored({"A": "??"}, {"B": "東京"}) == {"A": "東京"}
    assert restored({"A": "??"}, {"B": "東京", "C": "大阪"}) == {"A": "??"}
    assert restored({"A": "?"}, {"A": "?", "B": "é"}) == {"A": "?"}


@pytest.mark.parametrize(("old", "new"), [("caf?", "cafe"), ("caf?", "caféé"), ("café", "cafè"), ("café", "caf?")])
def test_other_text_is_a_change(old, new):
    assert not could_be(old, new)
