"""`fold` over a folder: what each template would save. Nothing is written."""

from functools import partial

from ..commands.fold.report import Summary, summary
from ..commands.fold.run import Options
from ..core.diagnostics import counted
from ..documents.files import DISK
from ..reporting.findings import Finding, InputError
from .templates import refuse_empty_folders, templates_in
from .workers import Progress, in_parallel


def survey(folder: str, options: Options, progress: Progress) -> tuple[list[Summary], list[Finding]]:
    """The summaries, with the greatest saving first, and the faults of the other files. Nested templates count too."""
    refuse_empty_folders([folder])
    paths = [path for path, _ in templates_in(folder, DISK)]
    summaries: list[Summary] = []
    findings: list[Finding] = []
    for result in in_parallel(partial(_summary, options=options), paths, "Folding", progress):
        if isinstance(result, Summary):
            summaries.append(result)
        else:
            findings += result
    return sorted(summaries, key=lambda each: each.lines_after - each.lines_before), findings


def sentences(summaries: list[Summary]) -> list[str]:
    lines = []
    for each in summaries:
        if each.loops:
            loops = counted(each.loops, "loop")
            lines.append(f"{each.file}: {loops}, from {each.lines_before} lines to {each.lines_after}.")
        elif each.refusal:
            lines.append(f"{each.file}: not folded. {each.refusal}")
    folded = [each for each in summaries if each.loops]
    saved = sum(each.lines_before - each.lines_after for each in folded)
    return [*lines, f"{len(folded)} of {len(summaries)} templates would fold, and save {saved:,} lines."]


def _summary(path: str, options: Options) -> Summary | list[Finding]:
    try:
        return summary(path, options)
    except InputError as error:
        return list(error.findings)
