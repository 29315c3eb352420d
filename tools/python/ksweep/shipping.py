"""Taking a job from a script or a notebook to the workers, which cannot import its functions."""

import ast
import functools
import importlib
import io
import linecache
import marshal
import pickle
import sys
import types
from pathlib import Path
from typing import Any

from ksweep.job import Declared, Function, Job
from ksweep.program import KsweepError

_CachedFunction = type(functools.cache(len))


def send(job: Job, digest: str, folder: Path) -> Path:
    """Returns a script that declares the job."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: object) -> Any:
            return _reduce(value) or super().reducer_override(value)

    pickled = io.BytesIO()
    try:
        Pickler(pickled).dump(job)
    except Exception as error:
        raise KsweepError(
            f"the functions use something that cannot be sent to a worker ({error}); make it "
            "inside of a function, or run the file with `ksweep run`"
        ) from error
    # Triton reads a kernel's source, and a cell's is only here.
    cells = {name: entry for name, entry in linecache.cache.items() if entry[1:2] == (None,)}
    script = folder / "functions.py"
    script.with_suffix(".pickle").write_bytes(pickle.dumps((sys.path, cells, pickled.getvalue())))
    # Its hash is stored as the plugin's, and a pickle's would differ every time.
    script.write_text(f"# {digest}\nfrom ksweep.shipping import receive\nreceive(__file__)\n")
    return script


def receive(script: str) -> None:
    sys.path[:], cells, job = pickle.loads(Path(script).with_suffix(".pickle").read_bytes())
    linecache.cache.update(cells)
    raise Declared(pickle.loads(job))


def _reduce(value: Any) -> tuple[Any, ...] | None:
    """For what cloudpickle would change, refuse, or look for in the worker's __main__."""
    if isinstance(value, types.CodeType):
        return marshal.loads, (marshal.dumps(value),)  # cloudpickle would drop its file's name
    if isinstance(value, _CachedFunction) and value.__module__ == "__main__":
        return _cache, (value.__wrapped__, value.cache_parameters())
    if isinstance(value, types.ModuleType) and type(value) is not types.ModuleType:
        return importlib.import_module, (value.__name__,)
    triton = sys.modules.get("triton")
    if triton is None or not isinstance(value, triton.JITFunction):
        return None
    if value.fn.__module__.startswith("triton."):
        return getattr, (sys.modules[value.fn.__module__], value.fn.__name__)
    # Triton evaluates annotations and defaults again, which the function's code does not name.
    names = {node.id for node in ast.walk(value.parse()) if isinstance(node, ast.Name)}
    scope = value.fn.__globals__
    used = {
        name: scope[name] for name in names - set(value.fn.__code__.co_varnames) if name in scope
    }
    kept = ("do_not_specialize", "do_not_specialize_on_alignment", "debug", "noinline")
    return _jit, (type(value), value.fn, used, {name: getattr(value, name) for name in kept})


def _cache(function: Function, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _jit(kind: type, function: Function, used: dict[str, Any], options: dict[str, Any]) -> Any:
    function.__globals__.update(used)
    return kind(function, **options)
