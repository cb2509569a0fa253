"""The rules of the layout that import-linter cannot state. The others are in pyproject.toml."""

import ast
import sys
from collections import Counter
from pathlib import Path

import grimp

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "macro" / "count_macro"


def modules(*folders):
    found = [path for folder in folders for path in folder.rglob("*.py") if path.name != "__init__.py"]
    assert found
    return found


def repeated(names):
    return [name for name, times in Counter(names).items() if times > 1]


def test_no_two_modules_or_classes_of_the_macro_share_a_name():
    paths = modules(PACKAGE / "core", PACKAGE / "engine")
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_text("utf-8")))]
    assert repeated(path.stem for path in paths) == []
    assert repeated(node.name for node in nodes if isinstance(node, ast.ClassDef)) == []


def test_the_macro_needs_only_the_standard_library_and_the_handler_only_powertools():
    graph = grimp.build_graph("count_macro", include_external_packages=True, cache_dir=None)

    def libraries(module, **options):
        imported = {name.partition(".")[0] for name in graph.find_upstream_modules(module, **options)}
        return imported - sys.stdlib_module_names - {"count_macro"}

    assert libraries("count_macro.core", as_package=True) == set()
    assert libraries("count_macro.engine", as_package=True) == set()
    assert libraries("count_macro") == set()
    assert libraries("count_macro.handler") == {"aws_lambda_powertools"}
