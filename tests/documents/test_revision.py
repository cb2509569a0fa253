"""A revision gives the files that a checkout of it would, and leaves the repository as it is."""

import pickle
import shutil

import pytest

from count_macro.documents.files import DISK
from count_macro.documents.revision import Revision
from count_macro.inputs.loader import Inputs
from count_macro.reporting.findings import InputError
from tests.support.command_line import write
from tests.support.repository import commit, git


@pytest.fixture
def repo(tmp_path, monkeypatch):
    folder = tmp_path / "repo"
    commit(folder, {"infra/t.yaml": "old", "shared/a b é.yaml": "old a", ".gitignore": "build/"})
    write(folder, "infra/t.yaml", "new")
    monkeypatch.chdir(folder)
    return folder


def test_a_path_means_the_same_from_any_folder(repo, monkeypatch):
    monkeypatch.chdir("infra")
    old = Revision.open("HEAD", "t.yaml")
    assert [old.read_text(path) for path in ("t.yaml", "../infra/./t.yaml", str(repo / "infra/t.yaml"))] == ["old"] * 3
    assert (old.read_text("../shared/a b é.yaml"), old.name("t.yaml")) == ("old a", "HEAD:t.yaml")
    assert old.is_folder("..") and old.is_folder(".") and not old.is_file(".")


def test_only_the_commits_files_are_there(repo):
    write(repo, "added.yaml", "new")
    git(repo, "rm", "-rq", "shared")
    old = Revision.open("HEAD", "shared/gone.yaml")
    assert old.is_file("shared/a b é.yaml") and not old.is_file("added.yaml") and not old.is_file("a\0")
    with pytest.raises(InputError, match=r"HEAD:added.yaml: .* no such file in that revision"):
        old.read_text("added.yaml")


def test_a_file_that_git_ignores_is_told_from_a_new_one(repo):
    old = Revision.open("HEAD", ".")
    assert [old.ignores(path) for path in ("infra/build/t.yaml", "added.yaml", "../x")] == [True, False, False]


def test_a_file_outside_the_repository_is_read_from_the_disk(repo):
    write(repo.parent, "values.json", "{}")
    old = Revision.open("HEAD", ".")
    assert (old.read_text("../values.json"), old.name("../values.json")) == ("{}", "../values.json")


def test_links_are_those_of_the_commit(repo):
    for link, target in {"infra/lib": "../shared", "link.yaml": "infra/lib/a b é.yaml", "a": "b", "b": "a"}.items():
        (repo / link).symlink_to(target)
    commit(repo, {})
    (repo / "link.yaml").unlink()
    (repo / "link.yaml").symlink_to("infra/t.yaml")
    (repo.parent / "door").symlink_to(repo)
    old = Revision.open("HEAD", "../door/link.yaml")
    assert old.read_text("../door/link.yaml") == "old a"
    assert old.read_text("infra/lib/../infra/t.yaml") == "new"
    assert not old.is_file("a")


def test_a_worktree_has_its_own_head_also_in_a_hook(repo, monkeypatch):
    git(repo, "worktree", "add", "-q", "../other")
    commit(repo, {})
    monkeypatch.setenv("GIT_DIR", str(repo / ".git"))
    assert Revision.open("HEAD", "../other/infra/t.yaml").read_text("../other/infra/t.yaml") == "old"


def test_a_submodule_is_read_at_the_commit_that_was_pinned(repo):
    commit(repo.parent / "library", {"child.yaml": "pinned"})
    git(repo, "submodule", "add", "-q", repo.parent / "library", "lib")
    commit(repo, {})
    commit(repo / "lib", {"child.yaml": "later"})
    assert Revision.open("HEAD", ".").read_text("lib/child.yaml") == "pinned"
    shutil.rmtree(repo / "lib")
    with pytest.raises(InputError, match="submodule lacks the commit"):
        Revision.open("HEAD", ".").is_file("lib/child.yaml")


def test_each_side_lists_its_files(repo):
    write(repo, "infra/build/x.yaml", "")
    write(repo, "infra/added.yaml", "")
    assert DISK.listing("infra") == ["infra/added.yaml", "infra/t.yaml"]
    assert Revision.open("HEAD", ".").listing(".") == [".gitignore", "infra/t.yaml", "shared/a b é.yaml"]
    write(repo.parent, "plain/deep/t.yaml", "")
    assert DISK.listing("../plain") == ["../plain/deep/t.yaml"]


def test_a_copy_for_another_process_reads_too_and_nothing_is_written(repo):
    def state():
        return {path: path.stat().st_mtime_ns for path in repo.rglob("*")}

    before = state()
    assert pickle.loads(pickle.dumps(Revision.open("HEAD", "."))).read_text("infra/t.yaml") == "old"
    assert state() == before


@pytest.mark.parametrize("label", ["mian", "", "--all", "HEAD~5", "HEAD:infra", "HEAD..HEAD"])
def test_an_unknown_revision_is_named(repo, label):
    with pytest.raises(InputError, match=f"git knows no revision {label}"):
        Revision.open(label, ".")


def test_a_shallow_clone_says_how_to_fetch_more(repo):
    commit(repo, {})
    git(repo.parent, "clone", "-q", "--depth=1", repo.as_uri(), "shallow")
    with pytest.raises(InputError, match=r"shallow.*fetch-depth"):
        Revision.open("HEAD~1", "../shallow")


def test_a_folder_outside_git_is_refused(repo):
    with pytest.raises(InputError, match="No git repository"):
        Revision.open("HEAD", "../t.yaml")


def test_every_source_of_values_is_read_at_the_revision(repo):
    def files(value):
        return {
            "infra/t.yaml": "Parameters: {A: {}, B: {}, C: {}}\nResources: {Q: {Type: A::B::C}}",
            "samconfig.toml": '[default.deploy.parameters]\ntemplate_file = "infra/t.yaml"\n'
            f'parameter_overrides = ["A={value}", "file://b.yaml"]',
            "b.yaml": f"B: {value}",
            "c.json": f'["C={value}"]',
        }

    commit(repo, files("old"))
    commit(repo, files("new"))
    inputs = Inputs(parameters_files=("file://c.json",), files=Revision.open("HEAD~1", "."))
    assert dict(inputs.load("infra/t.yaml").expand().values) == dict.fromkeys("ABC", "old")
