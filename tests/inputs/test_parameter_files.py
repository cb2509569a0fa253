"""The forms in which other tools keep parameter values."""

import pytest

from count_macro.inputs.parameter_files import read_parameters_file
from count_macro.reporting.findings import InputError


def values(tmp_path, text):
    (tmp_path / "p").write_text(text)
    return {given.name: given.text for given in read_parameters_file(str(tmp_path / "p"))}


@pytest.mark.parametrize(
    "text",
    [
        '[{"ParameterKey": "A", "ParameterValue": "x=1,y"}, {"ParameterKey": "B", "ParameterValue": 2}]',
        '["A=x=1,y", "B=2"]',
        '{"Parameters": {"A": "x=1,y", "B": "2"}, "Tags": {"C": "d"}}',
        '{"StackName": "s", "Parameters": ["A=x=1,y", {"ParameterKey": "B", "ParameterValue": "2"}]}',
        "A: [x=1, y]\nB: 2",
        "template-file-path: t.yaml\nparameters: {A: 'x=1,y', B: 2}\ntags: {version: 1.10, paid: yes}",
        '{"parameters": {"A": "x=1,y", "B": "2"}}',
    ],
)
def test_parameter_files(tmp_path, text):
    assert values(tmp_path, text) == {"A": "x=1,y", "B": "2"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('"A=1"', "not a parameters file"),
        ('["A"]', "has no name or no value"),
        ('[{"ParameterKey": "A"}]', "has no name or no value"),
        ('["A=1", "A=2"]', "A is on line 1 and again on line 1"),
        ("A: {b: c}", "A value is text, a number or a list of them"),
        ("A:", "A value is text, a number or a list of them"),
        ("A: 1.10", "not read as written"),
        ("A: [012]", "not read as written"),
    ],
)
def test_bad_parameter_files_are_refused_unquoted(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause) as caught:
        values(tmp_path, text)
    assert [(found.line, found.excerpt) for found in caught.value.findings] == [(1, "")]


@pytest.mark.parametrize("name", ["Tags", "tags", "StackPolicy", "Parameters", "parameters"])
@pytest.mark.parametrize("value", ["x,y", "[x, y]"])
def test_a_parameter_may_have_the_name_of_a_section(tmp_path, name, value):
    assert values(tmp_path, f"{name}: {value}") == {name: "x,y"}
    assert values(tmp_path, f"{name}: {value}\nB: 2") == {name: "x,y", "B": "2"}


def test_an_empty_list_among_parameters_is_a_blank_value(tmp_path):
    assert values(tmp_path, "Tags: []\nB: 2") == {"Tags": "", "B": "2"}


@pytest.mark.parametrize(
    "text",
    [
        '{"Tags": []}',
        '{"Tags": {"A": "b"}, "StackPolicy": {"Statement": []}}',
        '{"Tags": [{"Key": "A", "Value": "b"}]}',
        "template-file-path: t.yaml",
        "template-file-path: t.yaml\nparameters:\ntags: {}",
    ],
)
def test_a_file_may_give_no_values(tmp_path, text):
    assert values(tmp_path, text) == {}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "A=1\nB=2",
        '[default.deploy.parameters]\nparameter_overrides = "A=1"',
        '{"Stacks": [{"Parameters": []}]}',
        '[{"Key": "A", "Value": "1"}]',
        "prod: {A: 1}",
        "Parameters: {A: {Type: String}}\nResources: {}",
        "Tags: {A: b}\nB: 2",
        "template-file-path: t.yaml\nparamters: {A: 1}",
        "Parameters: {A: 1}\nparameters: {A: 2}",
    ],
)
def test_a_file_of_another_shape_is_told_the_forms(tmp_path, text):
    with pytest.raises(InputError, match=r"ParameterKey.*Git sync"):
        values(tmp_path, text)
