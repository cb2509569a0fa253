"""The reader gives CloudFormation's tree, or refuses with a place."""

import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from count_macro.documents.reader import parse_document, read_template
from count_macro.reporting.findings import InputError


def refusal(text, name="t.yaml"):
    with pytest.raises(InputError) as caught:
        parse_document(text, name)
    return caught.value.findings[0]


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("[2010-09-09, 2010-13-45, =, <<, '1']", ["2010-09-09", "2010-13-45", "=", "<<", "1"]),
        ("[012, yes, 1.10, ~]", [10, True, 1.1, None]),
        ("- !Ref 80\n- !Condition C\n- !GetAZs", [{"Ref": "80"}, {"Condition": "C"}, {"Fn::GetAZs": ""}]),
        ("!GetAtt Db.Endpoint.Port", {"Fn::GetAtt": ["Db", "Endpoint.Port"]}),
        ("!If [a, !Transform {Name: b}, !!str 1]", {"Fn::If": ["a", {"Fn::Transform": {"Name": "b"}}, "1"]}),
        ("- &a {x: 1, y: 1}\n- {y: 2, <<: [*a, {x: 3, z: 3}]}", [{"x": 1, "y": 1}, {"x": 1, "z": 3, "y": 2}]),
        ("[&a !Ref b, *a]", [{"Ref": "b"}, {"Ref": "b"}]),
        ('{\n\t"a":\t[1e3, -0, "\\ud83d\\ude00\\/"], "<<": null\n}', {"a": [1000.0, 0, "😀/"], "<<": None}),
        ("{a: b} # flow YAML", {"a": "b"}),
    ],
)
def test_tree(text, tree):
    document = parse_document(text, "t.yaml")
    assert (json.dumps(document.tree), document.warnings) == (json.dumps(tree), ())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["a: 1\r\nb: |\r\n  é\r\n", '{"a": 1,\r\n"b": "é\\n"}'])
def test_encodings_and_line_ends(tmp_path, encoding, text):
    (tmp_path / "t").write_bytes(text.encode(encoding))
    document = read_template(str(tmp_path / "t"))
    assert document.tree == {"a": 1, "b": "é\n"}
    assert document.finding(("b", "deeper"), "", "")[3:5] == (2, 1)


def test_another_encoding_is_refused_at_its_line(tmp_path):
    (tmp_path / "t").write_bytes("a: 1\nb: café\n".encode("cp1252"))
    with pytest.raises(InputError, match="not UTF-8 or UTF-16 text") as caught:
        read_template(str(tmp_path / "t"))
    assert caught.value.findings[0][3:5] == (2, 7)


def test_keys_that_are_not_text_and_unknown_tags_warn():
    document = parse_document("1.10: a\nno: b\ntrue: !Rfe c\n", "t")
    assert document.tree == {"1.10": "a", "false": "b", "true": {"Fn::Rfe": "c"}}
    assert [(found.line, found.severity) for found in document.warnings] == [(n, "warning") for n in (1, 2, 3)]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a: 1\nb: 2\na: 3", 3, "on line 1 and again on line 3"),
        ('{"a": 1,\n"\\u0061": 2}', 2, "on line 1 and again on line 2"),
        ("'80': a\n80: b", 2, "again on line 2"),
        ("<<: {a: 1}\nb: 1\nb: 2", 3, "again on line 3"),
        ("# nothing", 1, "The file is empty"),
        ("a: 1\n---\nb: 1", 2, "second YAML document"),
        ("a:\n\tb: 1", 2, "not valid YAML"),
        ("```yaml\na: 1\n```", 1, "Markdown code fence"),
        ("a: zürich\r\n```", 2, "Markdown code fence"),
        ('{"a": 1\n "b": 2}', 2, "not valid JSON"),
        ("a: 1\nb: \0", 2, "control character"),
        ("a: &a [*a]", 1, "alias has no anchor"),
        ("<<: 1", 1, "merges a mapping"),
        ("? [a]\n: b", 1, "must be text"),
        ("~: b", 1, "must be text"),
        ("a: !!binary aGk=", 1, "does not read this YAML type"),
        ("a: !!python/object/apply:os.getcwd []", 1, "does not read this YAML type"),
        ("a: .inf", 1, "no float"),
        ("[NaN]", 1, "no float"),
        ("[1e999]", 1, "no float"),
        ("a: 0x_", 1, "no int"),
        ("a: !!int", 1, "no int"),
        ("a: !!bool maybe", 1, "no bool"),
        ('["\\ud800"]', 1, "half of a surrogate pair"),
        ("a: !%ED%A0%80 b", 1, "not valid"),
    ],
)
def test_refusals(text, line, cause):
    found = refusal(text)
    assert cause in found.cause
    assert (found.line, bool(found.fix)) == (line, True)


@pytest.mark.parametrize("name", ["t.json", "t.template", "<stdin>"])
@pytest.mark.parametrize(
    ("text", "line"),
    [('// prod\n[\n{"a": 1}]', 1), ('/* a */ {"a": 1}', 1), ('{"a": 1,\n// b\n"b": 2}', 2), ('{"a": 1}\n// end', 2)],
)
def test_a_comment_in_json_is_named(text, line, name):
    found = refusal(text, name)
    assert (found.line, "comment" in found.cause) == (line, True)


def test_yaml_may_hold_what_looks_like_a_comment_of_json():
    assert parse_document('{"a": /*} # b', "t.yaml").tree == {"a": "/*"}
    assert "comment" in refusal('{"a": 1} # b', "t.json").cause


@pytest.mark.parametrize("tag", ["Length", "ToJsonString"])
def test_a_short_form_that_cloudformation_lacks_warns(tag):
    [warning] = parse_document(f"a: !{tag} [b]", "t").warnings
    assert warning.fix == f"Write Fn::{tag}."


def test_the_spelling_of_a_retyped_scalar_is_kept():
    document = parse_document("a: [07, no, 3.10, 7, true, '07', ~]\noff: {010: x}", "t")
    assert [document.spelling(("a", index)) for index in range(8)] == ["07", "no", "3.10", *[None] * 5]
    assert [document.key_spelling(path) for path in (("a",), ("false",), ("false", "010"))] == [None, "off", None]


def test_a_file_named_json_is_held_to_json():
    assert "not valid JSON" in refusal('{"a": tru}', "t.json").cause


def bomb(first, link):
    return f"k0: &k0 {first}\n" + "".join(f"k{n + 1}: &k{n + 1} {link.replace('*', f'*k{n}')}\n" for n in range(200))


DEEP = 200_000
EXCESSES = {
    "aliases": (bomb("[a]", "[*, *, *, *]"), "aliases expand"),
    "merges": (bomb("{a: b}", "{<<: [*, *]}"), "aliases expand"),
    "long aliases": (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 1000}]", "aliases expand"),
    "deep aliases": (bomb("a", "[*]"), "nesting is deeper than the limit of 100"),
    "deep JSON": ('{"a":' * DEEP + "1" + "}" * DEEP, "nesting is deeper than the limit of 100"),
    "deep flow": ("a: " + "[" * DEEP, "nesting is deeper than the limit of 100"),
    "deep block": ("- " * DEEP + "a", "nesting is deeper than the limit of 100"),
    "deep tags": ("!Not [" * DEEP, "nesting is deeper than the limit of 100"),
    "deep keys": ("? " * DEEP, "nesting is deeper than the limit of 100"),
    "deep merges": ("a: " + "{<<: " * DEEP, "nesting is deeper than the limit of 100"),
    "digits": ("a: " + "9" * 5000, "over the limit of 300 digits"),
    "digits in JSON": (f"[{'9' * 5000}]", "over the limit of 300 digits"),
    "hex digits": ("a: 0x" + "f" * 5000, "over the limit of 300 digits"),
    "base 60": ("a: 1" + ":1" * 5000, "over the limit of 300 digits"),
}


@pytest.mark.parametrize(("text", "cause"), EXCESSES.values(), ids=EXCESSES)
def test_excesses(text, cause):
    found = refusal(text)
    assert cause in found.cause
    assert len(found.excerpt) < 200


PIECES = [
    *"{}[]:,-?|>'\"#\t\n \\.0a",
    ": ",
    "- ",
    "\n  ",
    "<<: ",
    "&a ",
    "*a ",
    "!Ref ",
    "!GetAtt ",
    "!!int ",
    "NoEcho: true",
]


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12).map("".join))
def test_any_text_is_json_data_or_a_finding(text):
    with contextlib.suppress(InputError):
        tree = parse_document(text, "t").tree
        assert json.loads(json.dumps(tree, allow_nan=False)) == tree


@pytest.mark.parametrize("text", ["- 1\n" * 300_000, "[" + "1," * 300_000 + "1]"], ids=["yaml", "json"])
def test_a_huge_flat_list_is_refused_before_a_tree_is_built(monkeypatch, text):
    monkeypatch.delattr("count_macro.documents.reader.TreeBuilder.build")
    with pytest.raises(InputError, match="limit of 1 MB"):
        parse_document(text, "t")
