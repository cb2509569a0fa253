"""What `count_macro.expand` does beyond the handler."""

import pickle
import re
from pathlib import Path

import pytest
from botocore.loaders import Loader

from count_macro import ExpansionError, expand
from tests.language.support import load


def queues(source, **sections):
    return {**sections, "Resources": {"Q": {"Type": "AWS::SQS::Queue", "ForEach": source}}}


@pytest.mark.parametrize(
    ("transform", "left"),
    [("CountMacro", None), (["CountMacro"], None), (["CountMacro", "Other"], ["Other"]), ("Other", "Other")],
)
def test_only_the_macro_leaves_transform(transform, left):
    assert expand(queues(["a"], Transform=transform)).get("Transform") == left


@pytest.mark.parametrize(("given", "names"), [(None, ["QD"]), ({"L": "a, b"}, ["QA", "QB"]), ({"L": ["c"]}, ["QC"])])
def test_a_parameter_is_text_a_list_or_its_default(given, names):
    template = queues({"Ref": "L"}, Parameters={"L": {"Type": "CommaDelimitedList", "Default": "d"}})
    assert list(expand(template, given)["Resources"]) == names


@pytest.mark.parametrize("name", ["AWS::Region", "AWS::AccountId", "AWS::Partition", "L"])
def test_a_value_that_a_loop_needs_is_never_invented(name):
    with pytest.raises(ExpansionError, match=name):
        expand(queues({"Ref": name}, Parameters={"L": {"Type": "String"}}))


def test_partitions_and_suffixes_are_those_of_botocore():
    template = queues({"In": ["a"], "Let": {"Facts": "${AWS::Partition} ${AWS::URLSuffix}"}})
    template["Resources"]["Q"]["Properties"] = {"V": {"Ref": "Facts"}}
    for partition in Loader().load_data("partitions")["partitions"]:
        for region in (name for name in partition["regions"] if not name.endswith("global")):
            facts = expand(template, region=region)["Resources"]["QA"]["Properties"]["V"]
            assert facts == f"{partition['id']} {partition['outputs']['dnsSuffix']}"


def test_one_error_holds_every_diagnostic_as_data():
    with pytest.raises(ExpansionError) as caught:
        expand({"Resources": {name: {"Type": "T", "Count": -1} for name in "AB"}})
    diagnostics = pickle.loads(pickle.dumps(caught.value)).diagnostics
    assert [diagnostic.path for diagnostic in diagnostics] == [("Resources", "A", "Count"), ("Resources", "B", "Count")]
    assert str(caught.value).splitlines()[0] == f"Resources.A.Count: {diagnostics[0].cause} {diagnostics[0].fix}"


def test_snippets_are_expanded_as_the_deployed_macro_would():
    properties = {"Fn::Transform": {"Name": "CountMacro"}, "V": {"ForEach": {"Ref": "N"}, "Yield": {"Ref": "Each"}}}
    template = {"Parameters": {"N": {"Type": "Number"}}, "Resources": {"Q": {"Type": "T", "Properties": properties}}}
    assert expand(template, {"N": 2})["Resources"]["Q"]["Properties"] == {"V": ["2"]}


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (Path(__file__).parent.parent / page).read_text("utf-8"), re.DOTALL)


def test_the_examples_in_the_library_page_run():
    blocks = code_blocks("docs/library.md", "python")
    assert blocks
    for block in blocks:
        exec(block, {})


def test_the_readme_shows_the_real_result():
    before, after, *_ = map(load, code_blocks("README.md", "yaml"))
    assert expand(before) == after
