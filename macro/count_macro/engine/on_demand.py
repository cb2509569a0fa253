"""The stages that many templates never need. Each is imported when it is first used, as `on_demand.keeping`.

The Lambda package has no bytecode, so a cold start compiles every module that it imports.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

__all__ = [
    "conditions",
    "deeper",
    "filters",
    "functions",
    "keeping",
    "networks",
    "references",
    "samples",
    "scripts",
    "substitution",
    "tracing",
    "transforms",
]

if TYPE_CHECKING:
    from . import (
        conditions,
        deeper,
        filters,
        functions,
        keeping,
        networks,
        references,
        samples,
        scripts,
        substitution,
        tracing,
        transforms,
    )
else:

    def __getattr__(name: str) -> ModuleType:
        if name not in __all__:
            raise AttributeError(name)
        globals()[name] = module = import_module(f".{name}", __package__)
        return module
