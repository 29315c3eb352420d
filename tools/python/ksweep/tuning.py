"""Python functions as variants. docs/python.md is the manual."""

import inspect
import json
import re
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ksweep import database, shipping
from ksweep.experiment import Result, run_text, to_toml
from ksweep.job import Axis, Declared, Function, Job, name_of, takes
from ksweep.libraries import annotated_library
from ksweep.program import KsweepError, PathLike
from ksweep.reach import Reach

TRITON_OPTIONS = ("num_warps", "num_stages", "num_ctas", "maxnreg")


class Tuned(Result):
    params: dict[str, Axis]

    def triton_configs(self, variant: str | None = None) -> list[Any]:
        """For `triton.autotune`: the distinct parameters with which the variant was fastest."""
        import triton

        trials = database.rows_of("export", self.campaign, db=self.db)
        for trial in trials:
            stored = json.loads(trial["params"])
            trial["tuned"] = {name: stored[name] for name in self.params if name in stored}
        names = sorted({trial["variant"] for trial in trials if trial["tuned"]})
        if variant not in names and (variant is not None or len(names) != 1):
            raise KsweepError(f"name one of the variants that have parameters: {names}")
        winners: dict[tuple[str, str], dict[str, Any]] = {}
        for trial in sorted(trials, key=lambda trial: trial["total_ms"] or 0):
            is_ranked = trial["status"] == "ok" and not trial["disturbed"]
            if is_ranked and trial["variant"] == (variant or names[0]):
                winners.setdefault((trial["question_id"], trial["device_name"]), trial["tuned"])
        configs = []
        for tuned in {json.dumps(tuned): tuned for tuned in winners.values()}.values():
            values = {name: self.params[name].value_of(value) for name, value in tuned.items()}
            options = {name: values.pop(name) for name in TRITON_OPTIONS if name in values}
            configs.append(triton.Config(values, **options))
        return configs


def tune(
    variants: Function | Iterable[Function] | Mapping[str, Function],
    *,
    inputs: Function,
    reference: Function,
    sizes: Mapping[str, object] | None = None,
    params: Mapping[str, object] | None = None,
    where: str | Iterable[str] = (),
    device: str | Iterable[str] | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    any_order: bool = False,
    work: Function | None = None,
    name: str | None = None,
    measure: Mapping[str, object] | None = None,
    search: Mapping[str, object] | None = None,
    tags: Mapping[str, object] | None = None,
    save: PathLike | None = None,
    resume: bool = False,
    quiet: bool = False,
    db: PathLike | None = None,
) -> Tuned:
    """Verifies, times and stores each variant with each size and each of the params that it names.

    `inputs(rng, **sizes)` returns a dict of arrays, and `reference` the right answer for them. A
    variant returns its answer, or writes it into the outputs that it names. `where` restricts the
    combinations; `measure` and `search` are an experiment's tables of those names. `save` is a
    folder for the verified answers. Failed trials are results, not errors.
    """
    functions = _by_name(variants)
    size_axes = {key: Axis(key, values) for key, values in (sizes or {}).items()}
    param_axes = {key: Axis(key, values) for key, values in (params or {}).items()}
    for key in param_axes:
        if key in size_axes:
            raise KsweepError(f"{key} is among both the sizes and the params; keep one")
        if not any(takes(function, key) for function in functions.values()):
            raise KsweepError(f"no variant takes {key}; name it as an argument, or take **params")
    condition = _condition(where)
    users = [inputs, reference, *functions.values(), *filter(None, [work])]
    for key, axis in size_axes.items():
        is_used = key in re.findall(r"\w+", condition or "")
        is_used = is_used or any(takes(function, key) for function in users)
        if len(axis.stored) > 1 and not is_used:
            raise KsweepError(f"nothing takes the size {key}; name it as an argument of `inputs`")
    devices = [device] if isinstance(device, str) else list(device or [_usual_device()])
    devices = ["gpu" if one == "cuda" else one for one in devices]
    if "cpu" not in devices and "numpy" in map(annotated_library, functions.values()):
        devices.append("cpu")
    name = name or _file_name(inputs) or next(iter(functions))
    sweep = {
        "kernel": name,
        "devices": devices,
        "params": {key: axis.stored for key, axis in (size_axes | param_axes).items()},
        "where": condition,
    }
    job = Job(
        name=name,
        variants=functions,
        inputs=inputs,
        reference=reference,
        work=work,
        sizes=size_axes,
        params=param_axes,
        on_gpu=devices != ["cpu"],
        rtol=rtol,
        atol=atol,
        any_order=any_order,
        experiment=to_toml({"measure": measure, "search": search, "sweep": sweep}),
    )
    if Declared.is_awaited:
        raise Declared(job)
    return _run(
        job, database.flags({"tag": tags, "save": save, "resume": resume, "quiet": quiet}), db
    )


def _run(job: Job, options: list[str], db: PathLike | None) -> Tuned:
    code = Reach(job.inputs, job.reference, job.variants)
    lines = (line for source in code.sources for line in source.splitlines())
    comment = "".join(f"# {line}\n" for line in lines if line.expandtabs().isprintable())
    with tempfile.TemporaryDirectory(prefix="ksweep-") as folder:
        plugin = shipping.send(job, code.digest(), Path(folder))
        text = to_toml({"name": job.name}) + job.experiment + comment[:200_000]
        try:
            result = run_text(text, [*options, f"--plugin-dir={plugin}"], db)
        except KsweepError as error:
            raise KsweepError(str(error).replace(f"{plugin}: ", "")) from None
    assert result is not None
    tuned = Tuned(*result)
    tuned.params = job.params
    return tuned


def _by_name(
    variants: Function | Iterable[Function] | Mapping[str, Function],
) -> dict[str, Function]:
    if isinstance(variants, Mapping):
        named = list(variants.items())
    else:
        listed = [variants] if callable(variants) else variants
        named = [(name_of(function), function) for function in listed]
    if not named or not all(callable(function) for _, function in named):
        raise KsweepError("give the variants as a list of functions, or as a dict of them by name")
    if len(dict(named)) < len(named):
        raise KsweepError("two variants have the same name; give them as a dict, by other names")
    for name, function in named:
        if type(function).__module__.startswith("triton."):
            raise KsweepError(f"{name} is a Triton kernel; give a function that launches it")
    return dict(named)


def _usual_device() -> str:
    torch = sys.modules.get("torch")
    return "gpu" if "cupy" in sys.modules or (torch and torch.cuda.is_available()) else "cpu"


def _file_name(function: Function) -> str | None:
    """None for a notebook's cell, which is no file."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    return Path(code.co_filename).stem if code and Path(code.co_filename).is_file() else None


def _condition(where: str | Iterable[str]) -> str | None:
    conditions = [where] if isinstance(where, str) or callable(where) else list(where)
    if not all(isinstance(condition, str) for condition in conditions):
        raise KsweepError('write `where` as text, as in "BLOCK * num_warps <= 4096"')
    return " and ".join(f"({condition})" for condition in conditions) or None
