"""Writes norms.yaml. Needs torch, transformers, onnx and onnxruntime."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import onnxruntime
import torch
import transformers
from onnx import TensorProto, helper
from torch import Tensor
from transformers.activations import ACT2FN
from transformers.models.gemma.modeling_gemma import GemmaRMSNorm
from transformers.models.llama.modeling_llama import LlamaRMSNorm
from transformers.models.phi3.modeling_phi3 import Phi3Config, Phi3MLP

TRANSFORMERS = f"transformers {transformers.__version__}"
EPS = 0.125


def eighths(*shape: int) -> Tensor:
    return (torch.randint(-20, 21, shape) / 8).requires_grad_()


def literal(x: Tensor) -> dict[str, Any]:
    return {"shape": list(x.shape), "values": [float(f"{each:.9g}") for each in x.flatten().tolist()]}


def flow(value: object) -> str:
    return json.dumps(value).replace('"', "")


def case(name: str, source: str, inputs: dict[str, Tensor], outputs: Sequence[Tensor], **attrs: Any) -> str:
    lines = [
        f"  - name: outside/{name}",
        f"    about: The answer of {source}.",
        f"    op: {name.split('/')[0]}",
        "    dtype: f32",
        "    inputs:",
        *(f"      {key}: {flow(literal(x))}" for key, x in inputs.items()),
        f"    attrs: {flow(attrs)}",
        f"    expect: {flow({'outputs': [literal(x) for x in outputs]})}",
    ]
    return "".join(textwrap.fill(line, 130, subsequent_indent=" " * 11) + "\n" for line in lines)


def gemma_norm() -> Iterator[str]:
    norm, x, dy = GemmaRMSNorm(4, EPS), eighths(2, 4), eighths(2, 4)
    norm.weight.data = eighths(4).data
    source, inputs, y = f"GemmaRMSNorm in {TRANSFORMERS}", {"x": x, "weight": norm.weight}, norm(x)
    gradients = torch.autograd.grad(y, (x, norm.weight), dy)
    yield case("rms_norm/gemma", source, inputs, [y], eps=EPS, weight_offset=1)
    yield case("rms_norm_backward/gemma", source, {"dy": dy, **inputs}, gradients, eps=EPS, weight_offset=1)


def skip_norm() -> Iterator[str]:
    inputs = {"x": eighths(1, 2, 4), "residual": eighths(1, 2, 4), "weight": eighths(4)}
    op = "SkipSimplifiedLayerNormalization"
    node = helper.make_node(op, list(inputs), ["y", "", "", "total"], domain="com.microsoft", epsilon=EPS)
    given = [helper.make_tensor_value_info(key, TensorProto.FLOAT, x.shape) for key, x in inputs.items()]
    wanted = [helper.make_tensor_value_info(key, TensorProto.FLOAT, None) for key in ("y", "total")]
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    model = helper.make_model(
        helper.make_graph([node], op, given, wanted), opset_imports=opsets, ir_version=10
    )
    session = onnxruntime.InferenceSession(model.SerializeToString())
    outputs = session.run(None, {key: x.detach().numpy() for key, x in inputs.items()})
    source = f"{op} in ONNX Runtime {onnxruntime.__version__}"
    yield case("add_rms_norm/skip", source, inputs, [torch.from_numpy(x) for x in outputs], eps=EPS)


def residual_stream() -> Iterator[str]:
    norm, total, dy, dtotal = LlamaRMSNorm(4, EPS), eighths(2, 4), eighths(2, 4), eighths(2, 4)
    norm.weight.data = eighths(4).data
    gradients = torch.autograd.grad((norm(total), total), (total, norm.weight), (dy, dtotal))
    inputs = {"dy": dy, "dtotal": dtotal, "total": total, "weight": norm.weight}
    yield case("add_rms_norm_backward/llama", f"LlamaRMSNorm in {TRANSFORMERS}", inputs, gradients, eps=EPS)


def quick_gelu() -> Iterator[str]:
    x, dy = eighths(6), eighths(6)
    source, y = f"quick_gelu in {TRANSFORMERS}", ACT2FN["quick_gelu"](x)
    gradients = torch.autograd.grad(y, x, dy)
    yield case("activation/gelu_quick", source, {"x": x}, [y], kind="gelu_quick")
    yield case("activation_backward/gelu_quick", source, {"dy": dy, "x": x}, gradients, kind="gelu_quick")


def gated_layers() -> Iterator[str]:
    for kind, name in (("silu", "silu"), ("gelu_tanh", "gelu_new")):
        layer = Phi3MLP(Phi3Config(hidden_size=3, intermediate_size=3, hidden_act=name))
        layer.gate_up_proj = layer.down_proj = torch.nn.Identity()
        x, dy = eighths(2, 6), eighths(2, 3)
        source, y = f"Phi3MLP without its projections, in {TRANSFORMERS}", layer(x)
        gradients = torch.autograd.grad(y, x, dy)
        yield case(f"act_and_mul/{kind}", source, {"x": x}, [y], kind=kind)
        yield case(f"act_and_mul_backward/{kind}", source, {"dy": dy, "x": x}, gradients, kind=kind)


if __name__ == "__main__":
    torch.manual_seed(0)
    cases = [*gemma_norm(), *skip_norm(), *residual_stream(), *quick_gelu(), *gated_layers()]
    header = "# Written by norms.py.\nversion: 1\ncases:\n"
    Path(__file__).with_suffix(".yaml").write_text(header + "".join(cases))
