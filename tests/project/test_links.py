"""Every relative link in the manual leads to a file, and every anchor to a heading."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DOCS = sorted((ROOT / "docs").rglob("*.md"))
INDEX = ROOT / "docs" / "README.md"
README = ROOT / "README.md"
FENCE = re.compile(r"^ *```.*?^ *```$", re.MULTILINE | re.DOTALL)
CODE = re.compile(r"`[^`]*`")
LINK = re.compile(r"\]\((?![a-z]+:)([^)#]*)#?([^)]*)\)")
HEADING = re.compile(r"^#+ (.+)$", re.MULTILINE)


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them: lower case, no punctuation, and a hyphen for each space."""
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in HEADING.findall(prose(page))}


def links(page):
    found = LINK.findall(CODE.sub("", prose(page)))
    return [((page.parent / path if path else page).resolve(), anchor) for path, anchor in found]


def dead_links(page):
    return [
        (target.name, anchor)
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]


@pytest.mark.parametrize("page", [README, ROOT / "CHANGELOG.md", *DOCS], ids=lambda page: page.name)
def test_no_link_is_dead(page):
    assert dead_links(page) == []


def test_the_index_links_to_every_page():
    assert {page.resolve() for page in DOCS if page != INDEX} <= {target for target, _ in links(INDEX)}


def test_dead_links_are_told_from_live_ones_and_from_code(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "## 3. From `Fn::ForEach`\n"
        "[a](#3-from-fnforeach) [`b`](page.md) [c](https://example.com) `Web[1](x)`\n"
        "[d](gone.md) [e](page.md#comment)\n"
        "```sh\n# comment\n```\n"
    )
    assert dead_links(page) == [("gone.md", ""), ("page.md", "comment")]
