"""A stack's template is read although CloudFormation has put `?` for each character outside ASCII."""

import json

import pytest

from count_macro.aws.question_marks import could_be, parse_returned


def returned(text):
    return parse_returned(text.encode("ascii", "replace").decode(), "stack").tree


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A: é", "?"),
        ("A: é b", "? b"),
        ("A: [é, 東京, éa]", ["?", "??", "?a"]),
        ("A:\n  - é b\n  - {é: ü}", ["? b", {"?": "?"}]),
        ("A: !Sub 🙂 ${B}", {"Fn::Sub": "? ${B}"}),
        ("A: cron(0 12 * * ? *)", "cron(0 12 * * ? *)"),
    ],
)
def test_a_question_mark_is_text(text, expected):
    assert returned(text) == {"A": expected}


def test_of_two_keys_that_have_become_the_same_neither_is_found_or_lost():
    tree = returned(json.dumps({"東京": "a", "大阪": "b", "ab": "c"}, ensure_ascii=False))
    assert (list(tree.values()), "??" in tree, tree["ab"]) == (["a", "b", "c"], False, "c")


def test_a_byte_order_mark_is_no_part_of_the_first_key():
    assert returned("\ufeffResources: {}") == {"Resources": {}}


def test_yamls_own_question_mark_still_starts_a_key():
    assert returned("A:\n  ? long\n  : value\n") == {"A": {"long": "value"}}


@pytest.mark.parametrize(("old", "new"), [("caf?", "cafe"), ("caf?", "caféé"), ("café", "cafè"), ("café", "caf?")])
def test_other_text_is_a_change(old, new):
    assert not could_be(old, new)
