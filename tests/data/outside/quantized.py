"""Writes quantized.yaml. Needs torch, torchao, autoawq, auto-gptq, onnx, onnxruntime and ml_dtypes."""

import json
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import onnx
import onnxruntime
import torch
from auto_gptq.nn_modules.qlinear.qlinear_cuda_old import QuantLinear
from awq.utils.packing_utils import dequantize_gemm
from onnx import TensorProto, helper
from onnx.reference import ReferenceEvaluator
from torch import Tensor
from torchao.prototype.mx_formats.config import ScaleCalculationMode
from torchao.prototype.mx_formats.mx_tensor import to_dtype, to_mx
from torchao.prototype.mx_formats.nvfp4_tensor import NVFP4Tensor, nvfp4_quantize
from torchao.quantization import quant_primitives

TORCHAO = "torchao 0.19.0 (36027d82d)"
E2M1, E4M3 = torch.float4_e2m1fn_x2, torch.float8_e4m3fn
NAMES = {torch.float32: "f32", torch.float16: "f16", torch.int32: "s32", torch.float8_e8m0fnu: "f8e8m0"}
NAMES |= {E4M3: "f8e4m3", torch.int8: "s8", torch.uint8: "f4e2m1"}


def values_of(x: Any) -> Any:
    """Bytes are pairs of f4e2m1."""
    if isinstance(x, Tensor) and x.dtype == torch.uint8:
        x = torch.stack([x & 15, x >> 4], -1).flatten(-2).numpy().view(ml_dtypes.float4_e2m1fn)
    return x.double().numpy() if isinstance(x, Tensor) else x.astype(np.float64)


def literal(x: Any, **keys: Any) -> str:
    values = values_of(x)
    numbers = [int(value) if value.is_integer() else value for value in values.flatten().tolist()]
    text = json.dumps({"shape": values.shape, **keys, "values": numbers})
    return text.replace("NaN", ".nan").replace("Infinity", ".inf")


def case(name: str, source: str, inputs: dict[str, Tensor], answers: list[Any], **attrs: Any) -> list[str]:
    return [
        f"  - name: outside/{name}",
        f"    about: The answer of {source}.",
        f"    op: {name.partition('/')[0]}",
        "    inputs:",
        *(f"      {key}: {literal(x, dtype=NAMES[x.dtype])}" for key, x in inputs.items()),
        f"    attrs: {json.dumps(attrs)}",
        f"    expect: {{outputs: [{', '.join(map(literal, answers))}]}}",
    ]


def sixteenths(*shape: int) -> Tensor:
    return (torch.randn(shape) * 40).round() / 16


def onnx_model(op: str, inputs: dict[str, int], output: int, **attrs: Any) -> Any:
    given = [helper.make_tensor_value_info(name, kind, None) for name, kind in inputs.items()]
    node = helper.make_node(op, list(inputs), ["y"], **attrs)
    graph = helper.make_graph([node], op, given, [helper.make_tensor_value_info("y", output, None)])
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 24)], ir_version=10)


def casts() -> Iterator[list[str]]:
    x = torch.tensor([2**-10, 3 * 2**-11, 0.25, -2.5, 17, -19, 248, 464, 465, -61440, 1e6, 5])
    kinds = {"f8e4m3": TensorProto.FLOAT8E4M3FN, "f8e4m3fnuz": TensorProto.FLOAT8E4M3FNUZ}
    kinds |= {"f8e5m2": TensorProto.FLOAT8E5M2, "f8e5m2fnuz": TensorProto.FLOAT8E5M2FNUZ}
    for name, kind in kinds.items():
        for overflow in ("saturate", "nonfinite"):
            model = onnx_model(
                "Cast", {"x": TensorProto.FLOAT}, kind, to=kind, saturate=overflow == "saturate"
            )
            y = list(ReferenceEvaluator(model).run(None, {"x": x.numpy()}))
            source = f"Cast in the reference evaluator of ONNX {onnx.__version__}"
            yield case(f"cast/{name}-{overflow}", source, {"x": x}, y, dtype=name, overflow=overflow)
    for name, narrow, wide in (("f4e2m1", "float4_e2m1fn", x), ("f8e8m0", "float8_e8m0fnu", x.abs())):
        y = [wide.numpy().astype(getattr(ml_dtypes, narrow))]
        yield case(f"cast/{name}", f"ml_dtypes {ml_dtypes.__version__}", {"x": wide}, y, dtype=name)


def fp8_blocks() -> Iterator[list[str]]:
    x, block = sixteenths(4, 6), [2, 3]
    scale = quant_primitives._choose_scale_float8(x, block)
    codes = quant_primitives._quantize_affine_float8(x, scale)
    source = f"the affine float8 primitives of {TORCHAO}"
    yield case("quantize/tiles", source, {"x": x}, [codes, scale], dtype="f8e4m3", block=block)


def mx() -> Iterator[list[str]]:
    x = sixteenths(2, 32).clamp(-7, 7)
    x[0, 3], x[1, 9] = 7.5, -13
    for name, kind in (("f8e4m3", E4M3), ("f4e2m1", E2M1)):
        for rounding, mode in (("down", ScaleCalculationMode.FLOOR), ("up", ScaleCalculationMode.RCEIL)):
            scale, codes = to_mx(x, kind, 32, mode)
            attrs = {"dtype": name, "block": [1, 32], "scale_dtype": "f8e8m0", "scale_rounding": rounding}
            yield case(
                f"quantize/mx-{name}-{rounding}", f"to_mx in {TORCHAO}", {"x": x}, [codes, scale], **attrs
            )
    inputs, y = {"codes": codes, "scale": scale}, to_dtype(codes, scale, E2M1, 32, torch.float32)
    yield case("dequantize/mxfp4", f"to_dtype in {TORCHAO}", inputs, [y], block=[1, 32], out_dtype="f32")


def nvfp4() -> Iterator[list[str]]:
    x, w, outer = sixteenths(2, 32), sixteenths(3, 32), torch.tensor(3 / 256)
    scale, codes = nvfp4_quantize(x, 16, outer)
    attrs = {"dtype": "f4e2m1", "block": [1, 16], "scale_dtype": "f8e4m3"}
    inputs = {"x": x, "global_scale": outer}
    yield case("quantize/nvfp4", f"nvfp4_quantize in {TORCHAO}", inputs, [codes, scale], **attrs)
    a, b = (NVFP4Tensor.to_nvfp4(each, per_tensor_scale=outer) for each in (x, w))
    bias = sixteenths(3)
    y = torch.addmm(
        bias.double(), a.dequantize(torch.float32).double(), b.dequantize(torch.float32).double().T
    )
    inputs = {"a": a.qdata, "b": b.qdata, "a_scale": a.scale, "b_scale": b.scale}
    inputs |= {"bias": bias, "global_scale": outer * outer}
    attrs = {"a_block": [1, 16], "b_block": [1, 16], "out_dtype": "f32"}
    yield case("scaled_mm/nvfp4", f"addmm on NVFP4Tensor.dequantize in {TORCHAO}", inputs, [y], **attrs)


def short_block() -> Iterator[list[str]]:
    codes, scale = torch.randint(-128, 128, (2, 7), dtype=torch.int8), sixteenths(2, 2).abs()
    kinds = {"codes": TensorProto.INT8, "scale": TensorProto.FLOAT}
    model = onnx_model("DequantizeLinear", kinds, TensorProto.FLOAT, axis=1, block_size=4)
    feeds = {"codes": codes.numpy(), "scale": scale.numpy()}
    y = onnxruntime.InferenceSession(model.SerializeToString()).run(None, feeds)
    source = f"DequantizeLinear in ONNX Runtime {onnxruntime.__version__}"
    inputs = {"codes": codes, "scale": scale}
    yield case("dequantize/short-block", source, inputs, y, block=[1, 4], out_dtype="f32")


def int4() -> Iterator[list[str]]:
    def words(*shape: int) -> Tensor:
        return torch.randint(-(2**31), 2**31, shape).int()

    a, scales = torch.randint(-2, 3, (1, 16)).half(), torch.randint(1, 4, (2, 32)).half()
    inputs = {"a": a, "packed": words(16, 4), "scales": scales, "zeros": words(2, 4)}
    y = a.float() @ dequantize_gemm(inputs["packed"], inputs["zeros"], scales, 4, 8).float()
    yield case("int4_gemm/awq", "dequantize_gemm in AutoAWQ 0.2.9", inputs, [y], group=8, packing="awq")
    layer = QuantLinear(4, 8, 16, 32, bias=False)
    # No stored zero is 15, which this layer wraps.
    layer.qweight, layer.qzeros, layer.scales = words(2, 32), words(2, 4) & ~0x11111111, scales
    inputs = {"a": a, "packed": layer.qweight, "scales": scales, "zeros": layer.qzeros}
    source = "QuantLinear in AutoGPTQ 0.8.0.dev0 (9f7d370)"
    yield case("int4_gemm/gptq", source, inputs, [layer(a)], group=8, packing="gptq")


def main() -> None:
    torch.manual_seed(0)
    lines = ["# Written by quantized.py.", "version: 1", "cases:"]
    for family in (casts, fp8_blocks, mx, nvfp4, short_block, int4):
        lines += [line for each in family() for line in each]
    wrapper = textwrap.TextWrapper(130, subsequent_indent=" " * 11, break_on_hyphens=False)
    text = "".join(wrapper.fill(line.replace('"', "")) + "\n" for line in lines)
    Path(__file__).with_suffix(".yaml").write_text(text)


if __name__ == "__main__":
    main()
