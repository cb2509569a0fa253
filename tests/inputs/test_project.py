"""Where count-macro.toml is found, and what it may hold."""

import pytest

from count_macro.documents.revision import Revision
from count_macro.inputs.project import Approval, Folder, Project, project_for
from count_macro.reporting.findings import InputError
from tests.support.command_line import write
from tests.support.repository import commit

APPROVAL = '[[approved]]\nitem = "stark"\nreason = "Gone"\n'


@pytest.fixture(autouse=True)
def repo(tmp_path, monkeypatch):
    commit(tmp_path / "repo", {"infra/stacks/t.yaml": ""})
    monkeypatch.chdir(tmp_path / "repo")
    return tmp_path / "repo"


def test_paths_start_from_the_file(repo):
    text = f'\ufeff[folders]\r\n"s3://b/" = "stacks"\r\n\r\n{APPROVAL}template = "stacks/t.yaml"\nenv = "prod"'
    write(repo, "infra/count-macro.toml", text)
    approval = Approval(str(repo / "infra/stacks/t.yaml"), "prod", "stark", None, "Gone", "infra/count-macro.toml", 4)
    expected = Project("infra/count-macro.toml", (Folder("s3://b/", "infra/stacks"),), (approval,))
    assert project_for("infra/stacks/t.yaml") == project_for("infra") == expected


def test_the_search_ends_at_the_top_of_the_repository(repo):
    write(repo.parent, "count-macro.toml", APPROVAL)
    assert project_for("infra/stacks/t.yaml") == Project()


def test_a_revision_has_its_own_approvals_and_also_the_new_folders(repo):
    commit(repo, {"count-macro.toml": f'[folders]\n"a/" = "gone"\n{APPROVAL}'})
    write(repo, "count-macro.toml", '[folders]\n"b/" = "infra"')
    old = project_for("infra", Revision.open("HEAD", "."))
    assert old.folders == (Folder("a/", "gone"), Folder("b/", "infra"))
    assert [(each.item, each.file) for each in old.approved] == [("stark", "HEAD:count-macro.toml")]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ('\n[folders]\n${Base}/ = "."', 3, "not valid TOML"),
        ("\n[folder]", 2, "Did you mean folders?"),
        ('folders = "."', 1, "is a table"),
        ('[folders]\nassets.example = "."', 2, "both in quotes"),
        ('[folders]\n"a" = "."\n"b" = "lost"', 3, "no folder lost"),
        ('[folders]\n"a" = ".."', 2, "outside the repository"),
        ('[approved]\nitem = "a"', 1, "two brackets"),
        (APPROVAL * 2 + 'evn = "prod"', 7, "Did you mean env?"),
        (APPROVAL + '[[approved]]\nitem = 3\nreason = "a"', 5, "in quotes"),
        (APPROVAL + '[[approved]]\nitem = "a"', 4, "needs a reason"),
        ('[[approved]]\nitem = "a"\nreason = " "', 3, "not blank"),
        (APPROVAL + 'resource = "Table"', 1, "either an item or a resource"),
        ('approved = [{reason = "a"}]', 1, "either an item or a resource"),
    ],
)
def test_a_fault_is_reported_at_its_line(repo, text, line, words):
    write(repo, "count-macro.toml", text)
    with pytest.raises(InputError) as caught:
        project_for("infra/stacks/t.yaml")
    [found] = caught.value.findings
    assert (found.file, found.line) == ("count-macro.toml", line) and words in found.cause + found.fix
