"""The forms in which other tools keep parameter values."""

import pytest

from count_macro.files.errors import InputError
from count_macro.files.parameters import read_parameters_file, read_samconfig


def values(tmp_path, text):
    (tmp_path / "p").write_text(text)
    return {given.name: given.text for given in read_parameters_file(str(tmp_path / "p"))}


def overrides(tmp_path, text):
    (tmp_path / "s.toml").write_text(f"[default.deploy.parameters]\nparameter_overrides = {text}")
    return {given.name: given.text for given in read_samconfig(str(tmp_path / "s.toml"), None).overrides}


@pytest.mark.parametrize(
    "text",
    [
        '[{"ParameterKey": "A", "ParameterValue": "x=1,y"}, {"ParameterKey": "B", "ParameterValue": 2}]',
        '["A=x=1,y", "B=2"]',
        '{"Parameters": {"A": "x=1,y", "B": "2"}, "Tags": {"C": "d"}}',
        '{"StackName": "s", "Parameters": ["A=x=1,y", {"ParameterKey": "B", "ParameterValue": "2"}]}',
        "A: [x=1, y]\nB: 2",
    ],
)
def test_parameter_files(tmp_path, text):
    assert values(tmp_path, text) == {"A": "x=1,y", "B": "2"}


@pytest.mark.parametrize(
    "text", ['"A=1"', '["A"]', '[{"ParameterKey": "A"}]', '["A=1", "A=2"]', "A: {b: c}", "A:", "A: 1.10", "A: [012]"]
)
def test_bad_parameter_files_are_refused_unquoted(tmp_path, text):
    with pytest.raises(InputError) as caught:
        values(tmp_path, text)
    assert [(found.line, found.excerpt) for found in caught.value.findings] == [(1, "")]


@pytest.mark.parametrize(
    "text",
    [
        r'"A=\"x y,z\" B=\"\""',
        r"""'A=x\ y,z B="" C='""",
        """["A='x y,z'", ["B=''"]]""",
        """'ParameterKey=A,ParameterValue="x y,z" ParameterKey=B,ParameterValue=""'""",
        '{A = ["x y", "z"], B = ""}',
        '["file://more.yaml", "B=\'\'"]',
    ],
)
def test_samconfig(tmp_path, monkeypatch, text):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "more.yaml").write_text("A: x y,z\nB: replaced")
    assert overrides(tmp_path, text) == {"A": "x y,z", "B": ""}


@pytest.mark.parametrize(
    ("text", "cause"),
    [('"A=x y"', "cannot be read"), ("3", "cannot be read"), ('"A', "TOML"), ('"file://loop.yaml"', "without end")],
)
def test_bad_samconfig(tmp_path, monkeypatch, text, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "loop.yaml").write_text("$include: file://loop.yaml")
    with pytest.raises(InputError, match=cause):
        overrides(tmp_path, text)
