"""Expands every example in the language's pages and compares the result shown.

The word after a fence's language gives its role. A `source` is followed by its `result` (the sections that change)
or its `error`. A `before` precedes a source: it is written for another tool and must give the same result.
A `snippet` is part of a template, and is not run.
"""

import json
import re
from pathlib import Path

import pytest
from cfnlint.api import ManualArgs, lint

from tests.support.cases import build_event, faults, invoke, load
from tests.support.peer import expand_fn_foreach

DOCS = Path(__file__).parents[2] / "docs"
PAGES = ["architecture.md", "guide.md", "language.md", "recipes.md", "switching.md"]
FENCE = re.compile(r"^ *```(\w+) ?(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def blocks(page):
    """The line, role and text of each fenced block other than a shell command."""
    text = (DOCS / page).read_text("utf-8")
    return [(text.count("\n", 0, m.start()) + 1, m[2], m[3]) for m in FENCE.finditer(text) if m[1] != "sh"]


def examples(first_role, *later_roles):
    found = []
    for page in PAGES:
        listed = blocks(page)
        for index, (line, _, _) in enumerate(listed):
            run = listed[index : index + 1 + len(later_roles)]
            if [role for _, role, _ in run] == [first_role, *later_roles]:
                found.append(pytest.param(*(text for _, _, text in run), id=f"{page}:{line}"))
    assert found
    return found


def case_for(source):
    template = load(source)
    return {"template": template, "macro": template.get("Transform", "CountMacro")}


@pytest.mark.parametrize("page", PAGES)
def test_every_block_belongs_to_an_example(page):
    roles = "".join(f"{role} " for _, role, _ in blocks(page))
    assert re.fullmatch(r"((before )?source result |source error |snippet )+", roles)


@pytest.mark.parametrize(("source", "result"), examples("source", "result"))
def test_the_result_is_as_shown_and_valid(source, result):
    case = {**case_for(source), "expect": load(result)}
    assert faults(case) == []
    fragment = invoke(build_event(case))[0]["fragment"]
    if "Resources" in fragment:
        matches = lint(json.dumps(fragment), config=ManualArgs(regions=["us-east-1"]))
        assert [str(match) for match in matches if match.rule.severity == "error"] == []


@pytest.mark.parametrize(("source", "error"), examples("source", "error"))
def test_the_error_is_as_shown(source, error):
    reply, _ = invoke(build_event(case_for(source)))
    assert reply["errorMessage"].split() == error.split()


@pytest.mark.parametrize(("before", "source", "result"), examples("before", "source", "result"))
def test_the_old_template_gives_the_same_result(before, source, result):
    case = case_for(before)
    if case["macro"] == "AWS::LanguageExtensions":
        old = expand_fn_foreach(case["template"])
    else:
        old = invoke(build_event(case))[0]["fragment"]
    assert {section: old[section] for section in load(result)} == load(result)
