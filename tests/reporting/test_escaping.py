"""Any text stays text on a terminal, in a CI log and in what GitHub's own Markdown parser makes of it."""

import json
import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from count_macro.reporting.escaping import block, cell, code, json_text, printable, prose
from tests.support.markdown import HOSTILE, Page, obeyed_by_a_log

PIECES = [*HOSTILE, *"`|\\ #:[]<>*_-@&\n", "word", "1.", "é", "\U000e0001"]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join)
QUICK = settings(max_examples=200, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize("text", ["AWS::SQS::Queue", "Zürich 東京", 'a "b" \\ c', "# ## [x]", "arn:aws:s3:::b"])
def test_ordinary_text_is_left_alone(text):
    assert printable(text) == text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a\x1b[2J\x9b", r"a\u001b[2J\u009b"),
        ("a\u202eb\u2066", r"a\u202eb\u2066"),
        ("a\r\n::error::b", r"a\r\n::error::b"),
        ("  ::add-mask::b", r"  :\u003aadd-mask::b"),
        ("a ##[error] ###vso[task.complete]", r"a #\u0023[error] ##\u0023vso[task.complete]"),
        ("\ud800", r"\ud800"),
    ],
)
def test_what_would_act_is_shown_as_an_escape(text, shown):
    assert printable(text) == shown


@QUICK
@given(TEXTS)
def test_quoted_text_reads_back_as_it_was(text):
    line, document = printable(json.dumps(text, ensure_ascii=False)), json_text([text])
    assert (yaml.safe_load(line), json.loads(document)) == (text, [text])
    assert printable(text).isprintable()
    assert not obeyed_by_a_log(f"{printable(text)}\n{line}\n{document}")


@QUICK
@given(TEXTS)
def test_a_span_and_a_block_hold_just_their_text(text):
    assert Page(f"a {code(text)} b").code == [printable(text)]
    page = Page(f"{block(text)}\n\nafter")
    assert (page.tags, page.words) == (["pre", "code", "p"], "after")


@QUICK
@given(TEXTS)
def test_prose_leaves_only_words_outside_code(text):
    page = Page(prose(text))
    assert set(page.tags) <= {"p", "code"}
    assert re.fullmatch(r"[A-Za-z0-9 (),.:;'-]*", page.words)
    assert not re.search(r"GH-1|deadbeef|:tada:", page.words)


@QUICK
@given(TEXTS)
def test_a_cell_stays_one_cell(text):
    page = Page(f"| a | b | c |\n|-|-|-|\n| {cell(code(text))} | {cell(prose(text))} | end |")
    assert page.rows[1][2] == "end"
    assert set(page.tags) <= {"table", "thead", "tbody", "tr", "th", "td", "code"}


def test_a_sentence_of_ours_stays_a_sentence():
    assert prose("its Type was AWS::SQS::Queue; SAM's rule (any change) replaces it.") == (
        "its Type was `AWS::SQS::Queue`; SAM's rule (any change) replaces it."
    )
