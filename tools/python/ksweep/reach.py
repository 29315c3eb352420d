"""The code and data that functions can reach, by which problems are told apart and trials resumed.

The user's own code is followed through globals, closures and modules. A library's is only named.
"""

import ast
import contextlib
import dis
import functools
import hashlib
import importlib
import importlib.util
import inspect
import sys
import sysconfig
import textwrap
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_PLAIN = (type(None), bool, int, float, complex, str, type(...), range)
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}


class Reach:
    def __init__(self, *roots: object) -> None:
        self.sources: list[str] = []
        self.libraries: set[str] = set()
        self.attributes: set[str] = set()  # the names that follow a dot in the user's code
        self._hash = hashlib.blake2b(digest_size=16)
        # In the order of meeting. A list, since code can reach deeper than Python can recurse.
        self._objects: list[object] = []
        self._numbers: dict[int, int] = {}
        self._add(roots)
        for value in self._objects:
            self._add_object(value)

    def digest(self) -> str:
        return self._hash.hexdigest()

    def _note(self, *words: object) -> None:
        self._hash.update(ascii(words).encode())

    def _add(self, value: Any) -> None:
        if type(value) in _PLAIN:
            self._note(value)
        elif isinstance(value, bytes):
            self._note(len(value))
            self._hash.update(value)
        elif type(value) is tuple:
            self._note(len(value))
            for item in value:
                self._add(item)
        elif isinstance(value, set | frozenset):
            self._add(tuple(sorted(value, key=repr)))
        elif isinstance(value, types.CodeType):
            self._add((value.co_code, value.co_names, value.co_varnames, value.co_consts))
        else:
            if id(value) not in self._numbers:
                self._numbers[id(value)] = len(self._objects)
                self._objects.append(value)
            self._note("object", self._numbers[id(value)])

    def _add_object(self, value: Any) -> None:
        if isinstance(value, types.ModuleType):
            self._name(value.__name__, "")
        elif isinstance(value, types.FunctionType) and is_own(value.__code__.co_filename):
            self._add_function(value)
        elif isinstance(value, type):
            self._add_class(value)
        elif type(value) in (list, dict):
            self._add(tuple(value.items() if isinstance(value, dict) else value))
        elif type(value).__module__.startswith("triton.") and hasattr(value, "fn"):
            self.libraries.add("triton")
            self._add((value.fn, getattr(value, "configs", None), getattr(value, "values", None)))
        elif callable(value) and hasattr(value, "__wrapped__"):
            self._add(value.__wrapped__)
        elif isinstance(value, types.FunctionType | types.BuiltinFunctionType):
            self._name(value.__module__ or "", value.__name__)
        elif type(value).__module__.startswith("torch") and hasattr(value, "data_ptr"):
            # Its pickle would hold an address.
            flat = value.detach().cpu().contiguous().reshape(-1).view(sys.modules["torch"].uint8)
            self._add((str(value.dtype), tuple(value.shape), flat.numpy().tobytes()))
        else:
            self._add(type(value))
            # What cannot be pickled, such as a lock, has no content to speak of.
            with contextlib.suppress(Exception):
                self._add([_listed(part) for part in value.__reduce_ex__(4)])

    def _name(self, module: str, name: str) -> None:
        package = module.partition(".")[0]
        if not is_own(getattr(sys.modules.get(package), "__file__", None) or ""):
            self.libraries.add(package)
        self._note(package, name)

    def _add_class(self, kind: type) -> None:
        self._name(kind.__module__, kind.__qualname__)
        file = getattr(sys.modules.get(kind.__module__), "__file__", None)
        if kind.__module__ == "__main__" or is_own(file or ""):
            for name, member in sorted(vars(kind).items()):
                if not name.startswith("__") or isinstance(member, types.FunctionType):
                    self._add((name, getattr(member, "fget", member)))
            self._add(kind.__bases__)

    def _add_function(self, function: types.FunctionType) -> None:
        self._add(self._text_of(function) or function.__code__)
        self._add((function.__defaults__, function.__kwdefaults__))
        steps = list(_instructions(function.__code__))
        names = sorted({step.argval for step in steps if step.opname == "LOAD_GLOBAL"})
        reached = [function.__globals__[name] for name in names if name in function.__globals__]
        for cell in function.__closure__ or ():
            with contextlib.suppress(ValueError):  # it is empty
                reached.append(cell.cell_contents)
        for step in steps:
            if step.opname == "IMPORT_NAME":
                reached += self._imported(step.argval)
        members = {one.argval for one in steps if one.opname in ("LOAD_ATTR", "LOAD_METHOD")}
        self.attributes |= members
        members |= {step.argval for step in steps if step.opname == "IMPORT_FROM"}
        for value in reached:
            self._add(value)
            if isinstance(value, types.ModuleType) and is_own(_place_of(value)):
                inner = (vars(value)[name] for name in sorted(members) if name in vars(value))
                reached += [one for one in inner if not any(one is known for known in reached)]

    def _imported(self, name: str) -> list[object]:
        """A library that a function imports for itself is not imported here."""
        package = name.partition(".")[0]
        found = importlib.util.find_spec(package) if package not in ("", "__main__") else None
        if found is None:
            return []
        if is_own(found.origin or "".join(found.submodule_search_locations or [])):
            return [importlib.import_module(name)]
        self.libraries.add(package)
        return []

    def _text_of(self, function: types.FunctionType) -> str | None:
        """Unlike its bytecode, this is the same in every Python. A lambda has none of its own."""
        try:
            source = textwrap.dedent(inspect.getsource(function.__code__))
            tree = ast.parse(source).body[0]
        except (OSError, SyntaxError, IndexError):
            return None
        if not isinstance(tree, ast.FunctionDef) or tree.name != function.__code__.co_name:
            return None
        self.sources.append(source)
        return ast.unparse(tree)


@functools.cache
def is_own(file: str) -> bool:
    """Whether the file is the user's, and not Python's or an installed package's."""
    if not file or file in ("built-in", "frozen") or file.startswith("<frozen"):
        return False
    path = Path(file)
    shipped = (Path(sysconfig.get_path("stdlib")), Path(__file__).parent)
    if any(path.is_relative_to(folder) for folder in shipped):
        return False
    is_installed = any(_holds_packages(folder) for folder in path.parent.parents)
    return not is_installed and _LIBRARY_FOLDERS.isdisjoint(path.parts)


@functools.cache
def _holds_packages(folder: Path) -> bool:
    """As one does that `pip install --target` has filled."""
    return str(folder) in sys.path and any(folder.glob("*.dist-info"))


def _place_of(module: types.ModuleType) -> str:
    return str(vars(module).get("__file__") or "".join(vars(module).get("__path__", [])))


def _listed(part: object) -> object:
    return list(part) if isinstance(part, Iterator) else part


def _instructions(code: types.CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _instructions(constant)
