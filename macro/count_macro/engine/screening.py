"""Quick ways to tell that a part of a template has nothing for the macro, as most parts do not.

Each may pass on something that turns out to need no change, but must never hold back what does.
"""

import re

from .site import Site
from .values import Json

# A search for a pattern that starts with fixed text is ten times as fast as one for alternatives.
_MOST_SEPARATE_SEARCHES = 10
# The end of a selector, which is an error on a name that is not looped, and a placeholder that starts with a space.
_SUSPECT = (r'\)[".]', r'\][".]', r"\$\{ ")


class Screen:
    """Looks at an entry's JSON text. `loops` tells for each loop's name whether it is a SAM resource."""

    def __init__(self, loops: list[tuple[str, bool]]) -> None:
        # A reference starts a string or a placeholder. Only the names that SAM makes go on with a letter.
        names = [(re.escape(name), "" if is_sam else "(?![A-Za-z])") for name, is_sam in loops]
        if len(names) > _MOST_SEPARATE_SEARCHES:
            patterns = ['["{](?:' + "|".join(name + end for name, end in names) + ")"]
        else:
            patterns = [f'{name}(?<=["{{]{name}){end}' for name, end in names]
        patterns += ["Each", *(_SUSPECT if loops else ())]  # Each is also in ForEach.
        self._searches = [re.compile(pattern).search for pattern in patterns]

    def may_change(self, text: str) -> bool:
        return any(search(text) for search in self._searches)


def is_inert(node: Json, site: Site, depth: int = 4) -> bool:
    """For a value that names no resource or condition. It looks only a few levels down, to stay linear."""
    if isinstance(node, str):
        return not (site.in_loop and ("${" in node or "%d" in node or (site.loop and site.loop.name in node)))
    if isinstance(node, dict):
        for key, value in node.items():
            if key == "Ref":
                if not (isinstance(value, str) and site.run.is_ordinary(value)):
                    return False
            elif not (depth and str(key).isalnum() and key != "ForEach" and is_inert(value, site, depth - 1)):
                return False
    elif isinstance(node, list):
        return depth > 0 and all(is_inert(item, site, depth - 1) for item in node)
    return True
