"""Finds the loops that would take entries away from the company that their author put them in."""

from collections.abc import Iterator
from itertools import pairwise

from .comments import RULER
from .editing.dialect import BLANK_LINE
from .families import Family
from .members import Member, grouped, words_of


def parting(families: list[Family], entries: list[Member]) -> dict[Family, str]:
    """The families to leave out, with the reason. The entries of one that is left out may keep out another."""
    sections = grouped(entries, lambda entry: entry.section).values()
    headings = [heading for section in sections for heading in _headings(section)]
    twins = [pair for section in sections for pair in pairwise(section) if _are_twins(*pair)]
    reasons: dict[Family, str] = {}
    while True:
        owners = {member: family for family in families if family not in reasons for member in family.members}
        found = dict(_parted_from_heading(headings, owners)) | dict(_parted_from_twins(twins, owners))
        if not found:
            return reasons
        reasons |= found


def _parted_from_heading(headings: list[list[Member]], owners: dict[Member, Family]) -> Iterator[tuple[Family, str]]:
    """A loop stands where its first copy did. It may empty another heading, but not take only a part of its entries."""
    for entries in headings:
        staying = [entry for entry in entries if entry not in owners]
        for entry in entries:
            if staying and entry in owners and owners[entry].members[0] not in entries:
                reason = f"It would take {entry.name} from the heading that it shares with {staying[0].name}."
                yield owners[entry], reason


def _parted_from_twins(
    twins: list[tuple[Member, Member]], owners: dict[Member, Family]
) -> Iterator[tuple[Family, str]]:
    """One odd neighbour is chance. It is a pattern if each of a loop's copies has a twin that stays."""
    left_behind = {one: other for pair in twins for one, other in (pair, pair[::-1]) if other not in owners}
    for family in dict.fromkeys(owners.values()):
        if all(member in left_behind for member in family.members):
            last = family.members[-1]
            if len({left_behind[member] for member in family.members}) == len(family.members):
                reason = f"It would part each copy from its twin, such as {last.name} from {left_behind[last].name}."
                yield family, reason


def _headings(entries: list[Member]) -> list[list[Member]]:
    """The entries below each heading.

    A comment with a ruler, or one line that stands alone, heads everything up to the next such. Any other comment heads
    the paragraph that it opens.
    """
    chapters: list[list[Member]] = []
    paragraphs: list[list[Member]] = []
    in_paragraph = False
    for index, entry in enumerate(entries):
        span = entry.span
        section_head = span.parent.head if span.parent else 0
        start = entries[index - 1].span.bottom if index else span.line_end(section_head)
        gap = span.text[start : span.top].strip()
        above = span.text[span.top : span.head]
        if RULER.search(gap + above) or (gap.startswith("#") and len(gap.splitlines()) == 1):
            chapters.append([])
        if chapters:
            chapters[-1].append(entry)
        is_set_off = bool(BLANK_LINE.search(span.text, start, span.head))
        if above or is_set_off:
            in_paragraph = bool(above) and is_set_off
            paragraphs.append([])
        if in_paragraph:
            paragraphs[-1].append(entry)
    return chapters + paragraphs


def _are_twins(one: Member, other: Member) -> bool:
    """Resources of one type whose names differ in one word, as those of a rule for IPv4 and for IPv6 do."""
    words, other_words = words_of(one.name), words_of(other.name)
    if one.section != "Resources" or one.kind != other.kind or len(words) != len(other_words):
        return False
    return len([pair for pair in zip(words, other_words, strict=True) if pair[0] != pair[1]]) == 1
