"""A git repository for a test."""

import subprocess

from tests.support.command_line import write


def git(folder, *arguments):
    settings = ["user.name=Test", "user.email=test@example.com", "commit.gpgsign=false", "protocol.file.allow=always"]
    command = ["git", *(word for setting in settings for word in ("-c", setting)), *map(str, arguments)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def commit(folder, files):
    """Writes the files, and commits everything. The first call makes the repository."""
    for name, text in files.items():
        write(folder, name, text)
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Change", "--allow-empty")
