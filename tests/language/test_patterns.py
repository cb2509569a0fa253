"""The matcher for `AllowedPattern` answers as `re.fullmatch` does."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from count_macro.core.diagnostics import Fault
from count_macro.core.patterns import compile_pattern

ATOMS = st.sampled_from(["a", "b", ".", "[ab]", "[^a]", r"\d", "^", "$", r"\b", "(?<=a)", "(?<!b)", "(?i:A)", ""])
REPEATS = st.sampled_from(["*", "+", "?", "{2}", "{1,3}", "{2,}", "*?"])
PATTERNS = st.recursive(
    ATOMS,
    lambda inner: st.one_of(
        st.tuples(inner, inner).map("".join),
        st.tuples(inner, inner).map(lambda pair: "({}|{})".format(*pair)),
        st.tuples(inner, REPEATS).map(lambda pair: "(?:{}){}".format(*pair)),
        st.tuples(st.sampled_from("=!"), inner).map(lambda pair: "(?{}{}a)".format(*pair)),
    ),
    max_leaves=6,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(PATTERNS, st.lists(st.text("ab1", max_size=4), min_size=8, max_size=8))
def test_it_agrees_with_re(pattern, texts):
    matches = compile_pattern(pattern)
    for text in texts:
        assert matches(text, lambda steps: None) == bool(re.fullmatch(pattern, text, re.ASCII)), text


@pytest.mark.parametrize("pattern", ["(", r"\p{L}", "[a-z&&[^b]]", "a++", "(" * 5000 + ")" * 5000])
def test_what_it_cannot_read_as_aws_would_is_refused(pattern):
    with pytest.raises(Fault) as caught:
        compile_pattern(pattern)
    assert "cannot be read" in caught.value.cause
