"""For `--save`: a problem's outputs as .npy files, with the shapes that only Python knows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ksweep.worker import abi, arrays
from ksweep.worker.arrays import Place
from ksweep.worker.problem import HostArray, Problem


@dataclass
class _AnswerFile:
    context: abi.Context
    ending: bytes

    def write(self, data: bytes) -> None:
        if self.context.call("write_answer", self.ending, bytes(data), len(data)) != abi.OK:
            raise abi.ExplainedError


def save_outputs(problem: Problem, context: abi.Context) -> None:
    for name, output in problem.outputs.items():
        file: Any = _AnswerFile(context, abi.text(f"{name}.npy"))
        np.save(file, _on_host(output))


def _on_host(output: HostArray) -> Any:
    if output.layout.dtype != "bfloat16":
        return arrays.view(output.address(None), output.layout, Place("numpy"))
    # NumPy has no bfloat16, which is the upper half of a float32.
    bits = arrays.view(output.address(None), replace(output.layout, dtype="uint16"), Place("numpy"))
    return (bits.astype(np.uint32) << 16).view(np.float32)
