"""The source files that a user's tracker is made of, so that an edit to any of them is noticed."""

import ast
import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.machinery import all_suffixes
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle

_INSTALL_FOLDERS = {"site-packages", "dist-packages"}


def pickled(value: object) -> tuple[bytes, set[str]]:
    """The pickle that a worker would get, and the modules that its code comes from."""
    modules = set()

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, part: Any) -> Any:
            if isinstance(part, ModuleType):
                modules.add(part.__name__)
            elif isinstance(part, type | FunctionType):
                modules.add(part.__module__)
            return super().reducer_override(part)

    with io.BytesIO() as file:
        Pickler(file).dump(value)
        return file.getvalue(), modules


def source_files(modules: Iterable[str]) -> dict[str, Path]:
    """The files of these modules and of all that they import, even inside a function.

    An installed package counts by the files that are imported from it. Those change with any
    upgrade, so its own imports are not followed.
    """
    found: dict[str, Path] = {}
    waiting = list(modules)
    while waiting:
        for name, file in _files_of(waiting.pop()):
            if name not in found:
                found[name] = file
                if is_editable(file):
                    waiting += _imports(name, file)
    return found


def is_editable(file: Path) -> bool:
    return file.suffix == ".py" and _INSTALL_FOLDERS.isdisjoint(file.parts)


def _files_of(module: str) -> Iterator[tuple[str, Path]]:
    """Each package on the way to the module, and the module. Nothing is imported."""
    parts = module.split(".")
    if parts[0] in sys.stdlib_module_names or parts[0] == "keepsight":
        return
    if file := getattr(sys.modules.get(parts[0]), "__file__", None):  # a script has no spec
        yield parts[0], Path(file)
    with suppress(ImportError, ValueError):
        spec = find_spec(parts[0])
        if spec and spec.has_location and spec.origin:
            yield parts[0], Path(spec.origin)
        for folder in (spec and spec.submodule_search_locations) or ():
            for depth in range(2, len(parts) + 1):
                place = Path(folder, *parts[1:depth])
                files = place / "__init__.py", *(Path(f"{place}{end}") for end in all_suffixes())
                yield from ((".".join(parts[:depth]), file) for file in files if file.is_file())


def _imports(module: str, file: Path) -> Iterator[str]:
    package = module if file.stem == "__init__" else module.rpartition(".")[0]
    with suppress(OSError, SyntaxError):  # the tracker's own import says so, if it comes to that
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                with suppress(ImportError):
                    base = resolve_name("." * node.level + (node.module or ""), package)
                    yield from (f"{base}.{alias.name}" for alias in node.names)
