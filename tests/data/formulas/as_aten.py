"""A backend that runs each call of table.json with ATen's operators, in the case's dtype.

With the option `wrong`, every result is off in one element.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from tensors import on_tensors

OPTIONS = {"wrong": False}


def operator(call: str, dtype: str) -> Callable[..., Any]:
    code = compile(call, call, "eval")
    functions = {
        name: getattr(torch.ops.aten, name) for name in code.co_names if hasattr(torch.ops.aten, name)
    }

    def run(**inputs: Any) -> Any:
        result = eval(code, {**functions, **inputs})
        outputs = [y.clone().contiguous() for y in (result if isinstance(result, tuple | list) else [result])]
        if OPTIONS["wrong"]:
            y = outputs[0].view(-1)
            at = y.double().abs().argmax()
            y[at] = y[at] * 1.1 + 0.1 * y[at].sign() if dtype == "float" else ~y[at]
        return outputs

    return on_tensors(run)


globals().update({name: operator(*row) for name, row in json.loads(Path("table.json").read_text()).items()})
