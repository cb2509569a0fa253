"""One stack of a tree of nested stacks, and why one could not be read."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from ...core.diagnostics import Path, Unknown
from ...core.templates import holds_key, transform_names
from ...core.values import Json
from ...documents.document import Document
from ...engine.expansion import Expansion, Origin
from ...inputs.folders import Folder
from ...inputs.loader import Expanded
from ...reporting.findings import Finding, InputError
from ...reporting.secrets import secret_parameters
from ..aws_transforms import Unresolved, source_path
from ..resolver import Lookup
from ..serverless import Refused, Translation

Origins = Mapping[tuple[str, str], Origin]

REMOTE = "remote"  # The identity of a template of which only the URL is known.


@dataclass(eq=False)
class Unread(Exception):
    """Why the resources of a nested stack cannot be told."""

    reason: str
    identity: object = None  # Equal ones, unless None, mean the same template. With `REMOTE`, the URL tells.
    is_secret: bool = False  # Whether the stack is known to take a NoEcho parameter.
    error: InputError | None = None  # For a file that is malformed, or whose loops need a parameter that is not passed.
    fix: str = ""  # For a template that is not found: the entry of [folders] that would find it.


@dataclass(frozen=True)
class Part:
    """One stack of a tree, with its template after this macro and its values."""

    name: str  # As in `A/B`. The root's is empty.
    document: Document
    template: Json
    origins: Origins
    lookup: Lookup
    secrets: Collection[str]
    # For a part that is to be deployed:
    expanded: Expanded | None = None
    files: tuple[str, ...] = ()  # The real path of each template from the root down.
    rests_on: tuple[str, ...] = ()  # The parameters whose deployed values shaped its loops, for want of the next ones.
    sizes: dict[str, int] = field(default_factory=dict)  # The resources of each part so far. The whole tree shares it.
    # What each entry of [folders] comes to, here and in the stacks above.
    prefixes: tuple[tuple[Json, Folder], ...] = ()
    # For a part that is deployed, whose `document` is the processed template:
    translation: Translation | None = None
    deployed: Collection[str] = ()  # Logical IDs.
    original: Document | None = None

    @property
    def transform_order(self) -> list[str]:
        """As written, so with this macro and those of AWS."""
        return transform_names((self.original or self.document).tree)

    def full_name(self, logical_id: str) -> str:
        return f"{self.name}/{logical_id}" if self.name else logical_id

    def finding(self, path: Path, cause: str, fix: str) -> Finding:
        """An error at the line that a place in the expanded template comes from."""
        path = source_path(Expansion(self.template), path)
        if path[:2] in self.origins:
            path = (path[0], self.origins[str(path[0]), str(path[1])].loop, *path[2:])
        return self.document.finding(path, cause, fix, copy=self.name)

    @contextmanager
    def faults(self) -> Iterator[None]:
        """Raises what is wrong in this template as `InputError`, and a nested one's unknown loop as `Unread`."""
        try:
            yield
        except Unresolved as error:
            if self.name and isinstance(error.fault, Unknown):
                reason = error.fault.cause.replace("The list", "the list").removesuffix(".")
                raise unexpanded(self.document, self.files, reason) from None
            raise InputError(self.finding(error.path, error.fault.cause, error.fault.fix)) from None
        except Refused as error:
            by_place: dict[Path, Finding] = {}  # The copies of a loop share their place.
            for path, text in error.messages:
                finding = self.finding(path, f"SAM refuses the template: {text}", "")
                by_place.setdefault(finding.path, finding)
            raise InputError(*by_place.values()) from None


def unexpanded(document: Document, files: tuple[str, ...], reason: str) -> Unread:
    """The file's path is part of the identity if it may nest others: the same text elsewhere nests other files."""
    nests = holds_key(document.tree, "TemplateURL") or holds_key(document.tree, "Location")
    identity = (document.tree, files[-1] if nests else None)
    return Unread(reason, identity, bool(secret_parameters(document.tree)))
