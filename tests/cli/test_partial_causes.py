"""Causes of faults in part of an output, in the order of steps, and on particular inputs."""

from interpreters import SYSTEM

# Each kernel has one fault, which the sizes of a case choose.
KERNELS = """\
import numpy as np

np.seterr(all="ignore")
OPERATORS = ["activation", "conv", "embedding", "max", "rms_norm"]

def matmul(a, b):
    a, b = a.astype("f8"), b.astype("f8")
    c, k = a @ b, len(b)
    if k == 100:
        c[32:] = a[32:, :96] @ b[:96]
    if k == 256:
        c -= a[:, 64:128] @ b[64:128]
    if k == 128:
        c += a[:, 32:64] @ b[32:64]
    if k == 40:
        c[:, 32:] = a @ b[:, :28]
    if k == 41:
        c[32:] = np.cos(c[32:])
    return c.astype("f4")

def int8_gemm(a, b, b_zero_point, bias):
    a = a.astype("i4")
    if bias is not None:
        return a @ b.T + 4 * bias
    return a @ b.T - b_zero_point * a[:, :64].sum(1, keepdims=True, dtype="i4")

def attention(q, k, v):
    scores = q @ k.swapaxes(-1, -2) / 4
    largest = scores.max(-1, keepdims=True)
    powers = np.exp(scores - largest)
    total = powers.sum(-1, keepdims=True)
    powers[..., :64] *= np.exp(largest - scores[..., :64].max(-1, keepdims=True))
    return powers @ v / total

def add(a, b):
    c = a + b
    c[2 * 65535 :] = 0
    return c

def softmax(x):
    return np.exp(x - x[:, :1]) / np.exp(x - x[:, :1]).sum(-1, keepdims=True)

def activation(x, kind):
    return np.log1p(np.exp(x))

def embedding(weight, indices):
    return weight[indices.astype("u2")]

def max(x, dim):
    return x.max(tuple(dim), initial=0)

def rms_norm(x, eps):
    rows = np.lib.stride_tricks.as_strided(x, strides=(x.shape[1] * x.itemsize, x.itemsize))
    return rows / np.sqrt((rows * rows).mean(-1, keepdims=True) + np.float32(eps))

def conv(x, weight, dilation):
    return np.correlate(x[0, 0], weight[0, 0])[None, None, :16]

def biased(x, scale, bias):
    return (x + bias) * scale

def capped(x, cap):
    padded = np.pad(x, [(0, 0), (0, -x.shape[1] % 16)], constant_values=-np.inf)
    powers = np.exp(np.float32(cap) * np.tanh(padded / np.float32(cap)))
    return (powers / powers.sum(-1, keepdims=True))[:, : x.shape[1]]

def gate(x, y):
    return np.tanh(x * y)

def centred(x):
    part = x[:, :32]
    return (x - part.sum(-1, keepdims=True) / 40) / abs(part).max(-1, keepdims=True)
"""
CASES = """\
version: 1
operators:
  - name: biased
    inputs: {x: m n, scale: m 1, bias: n}
    formula: return x * scale + bias
  - name: capped
    inputs: {x: m n}
    attrs: {cap: 2.0}
    formula: return softmax(cap * tanh(x / cap))
  - name: gate
    inputs: {x: n, y: n}
    formula: |
      h = x
      h = tanh(h)
      h = h * y
      return h
  - name: centred
    inputs: {x: m n}
    formula: |
      centre = sum(x, -1, keepdims=True) / n
      return (x - centre) / max(abs(x), -1, keepdims=True)
cases:
"""
FAULTS = {
    "last-tile": (
        "op: matmul, inputs: {a: {shape: [35, 100]}, b: {shape: [100, 8]}}",
        "matmul/tail_dropped",
        "uses only the first 96 of the 100 terms along K. The errors are only from row 32 to 34",
    ),
    "lost-split": (
        "op: matmul, inputs: {a: {shape: [4, 256]}, b: {shape: [256, 5]}}",
        "matmul/terms_dropped",
        "leaves out indices 64 to 127 of the 256 along axis 1 of a",
    ),
    "doubled-split": (
        "op: matmul, inputs: {a: {shape: [4, 128]}, b: {shape: [128, 5]}}",
        "matmul/terms_doubled",
        "counts indices 32 to 63 of the 128 along axis 1 of a twice",
    ),
    "tile-offset": (
        "op: matmul, inputs: {a: {shape: [4, 40]}, b: {shape: [40, 60]}}",
        "matmul/index:b",
        "reads axis 1 of b at i % 32 instead of i",
    ),
    "no-mistake": (
        "op: matmul, inputs: {a: {shape: [35, 41]}, b: {shape: [41, 8]}}",
        "pattern/tail",
        "matmul is wrong only from row 32 to 34",
    ),
    "split-correction": (
        "op: int8_gemm, inputs: {a: {shape: [8, 256], dtype: s8}, b: {shape: [3, 256], dtype: u8},"
        " b_zero_point: {shape: [], dtype: s32, values: [4]}}",
        "int8_gemm/lost_correction:b_zero_point",
        "b_zero_point * sum(a) for terms 64 to 255 of the 256 along K",
    ),
    "split-bias": (
        "op: int8_gemm, inputs: {a: {shape: [8, 16], dtype: s8}, b: {shape: [5, 16], dtype: s8},"
        " bias: {shape: [5], dtype: s32, fill: {uniform: [-999, 999]}}}",
        "int8_gemm/repeated:bias",
        "applies bias 4 times",
    ),
    "not-rescaled": (
        "op: attention,"
        " inputs: {q: {shape: [1, 1, 8, 16]}, k: {shape: [1, 1, 128, 16]}, v: {shape: [1, 1, 128, 32]}}",
        "pattern/tile_factors",
        "each tile of 64 along axis 2 of v",
    ),
    "grid": (
        "op: add, inputs: {a: {shape: [131100]}, b: {shape: []}}",
        "pattern/zeros",
        "131070 is 65,535 x 2",
    ),
    "masked": (
        "op: softmax, inputs: {x: {shape: [4, 9], overwrite: [{at: [2, 0], fill: {constant: -.inf}}]}}",
        "pattern/nan",
        "just those that depend on an element of x that is -inf",
    ),
    "overflow": (
        "op: activation, attrs: {kind: softplus}, inputs: {x: {shape: [256], fill: {uniform: [0, 120]}}}",
        "pattern/infinite",
        "exp(x) overflows f32 from 88.7",
    ),
    "short-index": (
        "op: embedding, inputs: {weight: {shape: [90000, 3]},"
        " indices: {shape: [5], dtype: s32, values: [3, 65536, 65540, 40000, 89999]}}",
        "embedding/narrowed:indices|embedding/index:weight",
        "wraps the values of indices at 2^16",
    ),
    "zero-start": (
        "op: max, attrs: {dim: [1]}, inputs: {x: {shape: [32, 3], fill: {normal: [-1, 1]}}}",
        "max/zero_start",
        "as its starting value",
    ),
    "row-stride": (
        "op: rms_norm, inputs: {x: {shape: [4, 8], strides: [11, 1]}}",
        "pattern/poison",
        "Reading x with a wrong stride or offset would give just these NaNs",
    ),
    "dilation": (
        "op: conv, attrs: {dilation: [2]}, inputs: {x: {shape: [1, 1, 20]}, weight: {shape: [1, 1, 3]}}",
        "conv/window",
        "uses [1] for the window's dilation instead of [2]",
    ),
    "scaled-bias": (
        "op: biased, inputs: {x: {shape: [3, 5]}, scale: {shape: [3, 1]}, bias: {shape: [5]}}",
        "biased/order",
        "multiplies `bias` by `scale` too",
    ),
    "capped-padding": (
        "op: capped, inputs: {x: {shape: [6, 5]}}",
        "capped/padding",
        "pads 5 elements to 16 with -inf before `cap * tanh(x / cap)`",
    ),
    "swapped-steps": (
        "op: gate, inputs: {x: {shape: [9]}, y: {shape: [9]}}",
        "gate/order",
        "computes `tanh(h)` after `h * y`",
    ),
    "shared-loop": (
        "op: centred, inputs: {x: {shape: [32, 40]}}",
        "centred/tail_dropped",
        "uses only the first 32 of the 40 terms in each sum",
    ),
}


def test_each_fault_gets_its_cause(conform):
    cases = "".join(f"  - {{name: {name}, dtype: f32, {case}}}\n" for name, (case, _, _) in FAULTS.items())
    backend = f"python:{conform.write('kernels.py', KERNELS)}"
    outcome = conform.run(conform.write("cases.yaml", CASES + cases), "--backend", backend, env=SYSTEM)
    missed = []
    for name, (_, cause_id, words) in FAULTS.items():
        result = outcome.result(name)
        if result.get("cause_id") != cause_id or words not in result["cause"]:
            missed.append(f"{name}: {result.get('cause_id')}: {result.get('cause', result.get('message'))}")
    assert not missed, "\n".join(missed)
