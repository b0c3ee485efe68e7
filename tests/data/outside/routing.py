"""Writes routing.yaml. Needs torch, transformers, onnx and onnxruntime."""

import json
import textwrap
from pathlib import Path
from typing import Any

import onnxruntime
import torch
import transformers
from onnx import TensorProto, helper
from torch import Tensor
from transformers.models.deepseek_v3.modeling_deepseek_v3 import DeepseekV3TopkRouter
from transformers.models.mixtral.modeling_mixtral import MixtralExperts
from transformers.models.qwen3_moe.modeling_qwen3_moe import Qwen3MoeTopKRouter

TRANSFORMERS = f"transformers {transformers.__version__}"


def eighths(*shape: int) -> Tensor:
    """They all differ, so that no choice is a tie."""
    count = torch.Size(shape).numel()
    return ((torch.randperm(count) - count // 2) / 8).reshape(shape)


def literal(x: Tensor) -> dict[str, Any]:
    values = [float(f"{each:.9g}") if isinstance(each, float) else each for each in x.flatten().tolist()]
    return {"shape": list(x.shape), "values": values}


def case(name: str, source: str, inputs: dict[str, Tensor], outputs: list[Tensor], **attrs: Any) -> list[str]:
    tensors = {
        key: literal(x) | ({} if x.is_floating_point() else {"dtype": "s32"}) for key, x in inputs.items()
    }
    return [
        f"  - name: outside/{name}",
        f"    about: The answer of {source}.",
        f"    op: {name.split('/')[0]}",
        "    dtype: f32",
        "    inputs:",
        *(f"      {key}: {json.dumps(x)}" for key, x in tensors.items()),
        f"    attrs: {json.dumps(attrs)}",
        f"    expect: {json.dumps({'outputs': [literal(x) for x in outputs]})}",
    ]


def routed(name: str, router: Any, inputs: dict[str, Tensor], **attrs: Any) -> list[str]:
    """Known answers list the best expert first."""
    router.weight.copy_(torch.eye(6))
    _, weights, ids = router(inputs["logits"])
    order = (weights + inputs["bias"][ids] if "bias" in inputs else weights).argsort(1, descending=True)
    outputs = [weights.gather(1, order), ids.gather(1, order)]
    return case(f"moe_gate/{name}", f"{type(router).__name__} in {TRANSFORMERS}", inputs, outputs, **attrs)


def softmax_gate(renormalize: bool) -> list[str]:
    config = transformers.Qwen3MoeConfig(
        hidden_size=6, num_experts=6, num_experts_per_tok=3, norm_topk_prob=renormalize
    )
    name = "renormalized" if renormalize else "softmax"
    return routed(name, Qwen3MoeTopKRouter(config), {"logits": eighths(3, 6)}, k=3, renormalize=renormalize)


def sigmoid_gate() -> list[str]:
    config = transformers.DeepseekV3Config(
        hidden_size=6,
        n_routed_experts=6,
        num_experts_per_tok=2,
        n_group=1,
        topk_group=1,
        norm_topk_prob=False,
        routed_scaling_factor=1.0,
    )
    router = DeepseekV3TopkRouter(config)
    inputs = {"logits": eighths(3, 6), "bias": router.e_score_correction_bias.copy_(eighths(6))}
    return routed("sigmoid-and-bias", router, inputs, k=2, scoring="sigmoid")


def experts() -> list[str]:
    config = transformers.MixtralConfig(
        hidden_size=3, intermediate_size=2, num_local_experts=3, num_attention_heads=1, num_key_value_heads=1
    )
    layer = MixtralExperts(config).double()
    x, weights, ids = eighths(3, 3), eighths(3, 2) + 0.5, torch.tensor([[2, 0], [1, 2], [0, 1]])
    w_up, w_down = layer.gate_up_proj.copy_(eighths(3, 4, 3)), layer.down_proj.copy_(eighths(3, 3, 2))
    inputs = {"x": x, "w_up": w_up, "w_down": w_down, "weights": weights, "ids": ids}
    answer = layer(x.double(), ids, weights.double())
    return case("moe/two-of-three", f"MixtralExperts in {TRANSFORMERS}", inputs, [answer])


def groups() -> list[str]:
    a, b, starts = eighths(5, 4), eighths(3, 2, 4), torch.tensor([0, 2, 2, 5], dtype=torch.int32)
    answer = torch.nn.functional.grouped_mm(a, b.mT, offs=starts[1:])
    inputs = {"a": a, "b": b, "starts": starts}
    return case("grouped_gemm/empty-group", f"grouped_mm in PyTorch {torch.__version__}", inputs, [answer])


def overhanging_average() -> list[str]:
    """Its corner windows hang over the padding on one axis, and lie in it on the other."""
    x = eighths(1, 1, 4, 4)
    window: dict[str, Any] = {"kernel_shape": [3, 3], "strides": [2, 2], "pads": [1] * 4}
    node = helper.make_node("AveragePool", ["x"], ["y"], ceil_mode=1, count_include_pad=1, **window)
    x_info, y_info = (helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in "xy")
    graph = helper.make_graph([node], "pool", [x_info], [y_info])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9)
    (y,) = onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"x": x.numpy()})
    source = f"AveragePool of opset 19 in ONNX Runtime {onnxruntime.__version__}"
    attrs = {"kernel_size": [3], "stride": [2], "padding": [1], "ceil_mode": True}
    return case("avg_pool/corners", source, {"x": x}, [torch.from_numpy(y)], **attrs)


def main() -> None:
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    lines = ["# Written by routing.py.", "version: 1", "cases:"]
    lines += softmax_gate(False) + softmax_gate(True) + sigmoid_gate()
    lines += experts() + groups() + overhanging_average()
    wrapper = textwrap.TextWrapper(130, subsequent_indent=" " * 11, break_on_hyphens=False)
    text = "".join(wrapper.fill(line.replace('"', "")) + "\n" for line in lines)
    Path(__file__).with_suffix(".yaml").write_text(text)


if __name__ == "__main__":
    main()
