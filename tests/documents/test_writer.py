"""What is written reads back as the same tree."""

import json

import pytest
import yaml
from cfnlint.decode import cfn_yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from count_macro.documents.reader import parse_template
from count_macro.documents.writer import to_json, to_yaml


class PyYaml(yaml.SafeLoader):
    def function(self, tag, node):
        value = self.construct_scalar(node) if node.id == "scalar" else self.construct_sequence(node, deep=True)
        value = value.split(".", 1) if tag == "GetAtt" and node.id == "scalar" else value
        return {tag if tag in ("Ref", "Condition") else f"Fn::{tag}": value}


PyYaml.add_multi_constructor("!", PyYaml.function)
PIECES = [*"{}[]:,-?|>'\"#&*!\t\n\r \\.0=~\x85\u2028\ufeff", "<<", "yes", "null", "2010-09-09", "1e3", "a\n", "---"]
TEXT = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=4).map("".join)
FUNCTIONS = st.sampled_from(["Ref", "Condition", "Fn::GetAtt", "Fn::Sub", "Fn::If", "Fn::Base64"])
TREES = st.recursive(
    TEXT | st.integers() | st.booleans() | st.none() | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(FUNCTIONS | TEXT, inner, max_size=2),
    max_leaves=8,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(TREES)
def test_every_reader_gets_the_tree_back(tree):
    template = {"Resources": {"A": tree, "B": tree}, "Outputs": tree}
    text = to_yaml(template)
    trees = [parse_template(each, "t").tree for each in (text, to_json(template))]
    trees += [yaml.load(text, PyYaml), cfn_yaml.loads(text)]
    assert {json.dumps(each) for each in trees} == {json.dumps(template)}


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ({"Fn::GetAtt": ["A", "B.C"]}, " !GetAtt A.B.C\n"),
        ({"Fn::GetAtt": "A.B"}, "\n  Fn::GetAtt: A.B\n"),
        ({"Fn::ImportValue": {"Fn::Sub": "a"}}, "\n  Fn::ImportValue: !Sub a\n"),
        ({"Fn::Select": [0, {"Fn::GetAZs": ""}]}, " !Select [0, !GetAZs '']\n"),
        ("if a; then \n\tb\nfi\n", " |\n  if a; then \n  \tb\n  fi\n"),
        (["012345678909", "1e3", "y"], "\n  - '012345678909'\n  - '1e3'\n  - 'y'\n"),
    ],
)
def test_style(value, text):
    assert to_yaml({"k": value}) == f"k:{text}"
