"""Where the comments of the copies go, once one body stands for them all."""

import re
from collections.abc import Collection
from typing import NamedTuple

from .editing.spans import Comment
from .families import Row
from .members import Member, words_of
from .options import Notes

RULER = re.compile(r"([#=*_~-])\1{3}")  # A line of these sets off a heading.
_MOST_OUT_OF_PLACE = 1
_MOST_LINES_ON_ROW = 2


class Moves(NamedTuple):
    """Comments to write above the loop and above its rows, and those that are to be `removed` from its body."""

    above: list[str]
    notes: Notes
    removed: list[Comment]


def to_rows(rows: dict[Row, Member], model: Member) -> Moves | None:
    """What a copy says of itself goes to its row. The model's comments stay, but where every copy has its own."""
    members = rows.values()
    in_model = {comment.text for comment in model.span.comments}
    in_all = in_model.intersection(*({comment.text for comment in each.span.comments} for each in members))
    places = {comment.place for each in members for comment in each.span.comments if comment.text not in in_model}
    places = places.intersection(*({comment.place for comment in each.span.comments} for each in members))
    places -= {comment.place for comment in model.span.comments if RULER.search(comment.text)}

    def leaves(comment: Comment) -> bool:
        return comment.text not in in_model or (comment.place in places and comment.text not in in_all)

    leaving = {member: list(filter(leaves, member.span.comments)) for member in members}
    between_lines = {each.text for some in leaving.values() for each in some if each.place is None}
    if len(between_lines) > _MOST_OUT_OF_PLACE:
        return None  # Away from the lines below them, they would mean nothing.
    if any(len(some) > _MOST_LINES_ON_ROW for some in leaving.values()):
        return None  # An entry with so much to say is no row of a table.
    notes = {row[0]: [labelled(each.place, each.text) for each in leaving[rows[row]]] for row in rows}
    return Moves([], {place: texts for place, texts in notes.items() if texts}, leaving[model])


def to_top(members: list[Member], model: Member, keys: Collection[str]) -> Moves | None:
    """For a loop without rows: the comments that the model lacks, each with its copy's name. None if too many."""
    key_words = {word.lower() for key in keys for word in words_of(key)}

    def gist(text: str) -> tuple[str, ...]:
        return tuple(word for word in map(str.lower, words_of(text)) if word not in key_words and not word.isdigit())

    in_model = {comment.text for comment in model.span.comments}
    moved: dict[str, str] = {}
    for member in members:
        for comment in member.span.comments:
            if comment.text not in in_model:
                moved.setdefault(comment.text, labelled(member.name, comment.text))
    gists = set(map(gist, in_model))
    unlike = [text for text in moved if gist(text) not in gists]
    return Moves(list(moved.values()), {}, []) if len(unlike) <= _MOST_OUT_OF_PLACE else None


def labelled(label: str | None, text: str) -> str:
    return f"# {label}: {text.removeprefix('#').strip()}" if label else text
