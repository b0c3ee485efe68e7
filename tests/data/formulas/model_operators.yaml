# The operators of today's models, as formulas. model_operators.py has them in PyTorch.
version: 1
operators:
  - name: rms_norm
    inputs: {x: "*rows n", weight: {shape: n, optional: true}}
    attrs: {eps: 1.0e-6, weight_offset: 0.0}
    formula: |
      y = x * rsqrt(mean(x * x, -1, keepdims=True) + eps)
      return y if weight is None else y * (weight_offset + weight)
  - name: add_rms_norm
    inputs: {x: "*rows n", residual: "*rows n", weight: n}
    attrs: {eps: 1.0e-6}
    formula: |
      total = x + residual
      return ops.rms_norm(total, weight, eps), total
  - name: layer_norm
    inputs: {x: "*rows n", weight: {shape: n, optional: true}, bias: {shape: n, optional: true}}
    attrs: {eps: 1.0e-5}
    formula: |
      y = (x - mean(x, -1, keepdims=True)) * rsqrt(var(x, -1, keepdims=True) + eps)
      y = y if weight is None else y * weight
      return y if bias is None else y + bias
  - name: group_norm
    inputs: {x: "N C *space", weight: C, bias: C}
    attrs: {groups: {type: int}, eps: 1.0e-5}
    require: [groups > 0 and C % groups == 0]
    formula: |
      y = ops.layer_norm(x.reshape(N, groups, C // groups * prod(space)), eps=eps).reshape(x.shape)
      each = (C,) + (1,) * len(space)
      return y * weight.reshape(each) + bias.reshape(each)
  - name: batch_norm
    inputs: {x: "N C *space", weight: C, bias: C, running_mean: {shape: C, optional: true}, running_var: {shape: C, optional: true}}
    attrs: {eps: 1.0e-5}
    formula: |
      others = (0, *range(2, x.ndim))
      each = (C,) + (1,) * len(space)
      centre = mean(x, others) if running_mean is None else running_mean
      spread = var(x, others) if running_var is None else running_var
      scale = weight * rsqrt(spread + eps)
      return (x - centre.reshape(each)) * scale.reshape(each) + bias.reshape(each)
  - name: activation
    inputs: {x: "..."}
    attrs: &kind
      kind: {default: silu, choices: [relu, silu, gelu, gelu_tanh, gelu_quick, tanh, sigmoid, softplus]}
    formula: |
      return (relu(x) if kind == "relu"
              else x * sigmoid(x) if kind == "silu"
              else 0.5 * x * (1 + erf(x * 0.5**0.5)) if kind == "gelu"
              else 0.5 * x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x**3))) if kind == "gelu_tanh"
              else x * sigmoid(1.702 * x) if kind == "gelu_quick"
              else tanh(x) if kind == "tanh"
              else sigmoid(x) if kind == "sigmoid"
              else softplus(x))
  - name: act_and_mul
    inputs: {x: "*rows 2*d"}
    attrs: *kind
    formula: return ops.activation(x[..., :d], kind) * x[..., d:]
  - name: log_softmax
    inputs: {x: "..."}
    attrs: {dim: -1}
    formula: return log_softmax(x, dim)
  - name: cross_entropy
    inputs: {logits: T V, target: {shape: T, dtype: s64, range: [0, V]}}
    attrs: {ignore_index: -100, smoothing: 0.0}
    formula: |
      counts = target != ignore_index
      logs = log_softmax(logits)
      loss = -take_along_axis(logs, where(counts, target, 0)[:, None], 1)[:, 0]
      loss = loss if smoothing == 0 else (1 - smoothing) * loss - smoothing * mean(logs, 1)
      return cast(where(counts, loss, 0), f32)

  - name: rope
    inputs: {x: T H D, positions: {shape: T, dtype: s32, range: [0, P]}, cos: P half, sin: P half}
    attrs: {style: {default: neox, choices: [neox, interleaved]}}
    require: [2 * half <= D]
    formula: |
      c, s = cos[positions, None], sin[positions, None]
      turned = x[..., :2 * half]
      a, b = split(turned, 2, -1) if style == "neox" else (turned[..., ::2], turned[..., 1::2])
      pairs = stack((a * c - b * s, b * c + a * s), -2 if style == "neox" else -1)
      return concatenate((pairs.reshape(T, H, 2 * half), x[..., 2 * half:]), -1)
  - name: attend
    about: Attention in which `distance` is the query's position less the key's, and only `seen` keys count.
    inputs:
      q: "*batch H Sq D"
      k: "*batch G Sk D"
      v: "*batch G Sk Dv"
      distance: {dtype: s64}
      seen: {dtype: bool}
      alibi_slopes: &per_head {shape: H, dtype: f32, optional: true}
      sinks: *per_head
    attrs: &attending {window_left: -1, window_right: -1, softcap: 0.0}
    formula: |
      s = q @ repeat(k, H // G, -3).mT * D**-0.5
      s = s if softcap == 0 else softcap * tanh(s / softcap)
      s = s if alibi_slopes is None else s - alibi_slopes[:, None, None] * abs(distance)
      seen = seen if window_left < 0 else seen & (distance <= window_left)
      seen = seen if window_right < 0 else seen & (-distance <= window_right)
      s = where(seen, s, -inf)
      s = s if sinks is None else concatenate((s, broadcast_to(sinks[:, None, None], (*batch, H, Sq, 1))), -1)
      p = where(any(seen, -1, keepdims=True), softmax(s)[..., :Sk], 0)
      return p @ repeat(v, H // G, -3), logsumexp(s, -1)
  - name: attention
    inputs: {q: N H Sq D, k: N G Sk D, v: N G Sk Dv, alibi_slopes: *per_head, sinks: *per_head}
    attrs: *attending
    formula: |
      distance = arange(Sk - Sq, Sk)[:, None] - arange(Sk)
      out, lse = ops.attend(q, k, v, distance, ones_like(distance) > 0, alibi_slopes, sinks, window_left, window_right, softcap)
      return out, cast(lse, f32)
  - name: varlen_attention
    inputs:
      q: Tq H D
      k: Tk G D
      v: Tk G Dv
      q_starts: {shape: B+1, dtype: s32, fill: {offsets: [0, Tq]}}
      k_starts: {shape: B+1, dtype: s32, fill: {offsets: [0, Tk]}}
    attrs: *attending
    formula: |
      i, j = arange(Tq)[:, None], arange(Tk)[:, None]
      of_query, of_key = sum(i >= q_starts[1:], 1), sum(j >= k_starts[1:], 1)
      distance = i + (k_starts - q_starts)[of_query + 1, None] - j.T
      out, lse = ops.attend(swapaxes(q, 0, 1), swapaxes(k, 0, 1), swapaxes(v, 0, 1), distance, of_query[:, None] == of_key,
                            window_left=window_left, window_right=window_right, softcap=softcap)
      return swapaxes(out, 0, 1)
  - name: paged_attention
    inputs:
      q: B H D
      k_cache: pages page G D
      v_cache: pages page G D
      block_table: {shape: B most, dtype: s32, range: [0, pages]}
      lengths: {shape: B, dtype: s32, range: [0, most * page + 1]}
    attrs: {window_left: -1, softcap: 0.0}
    formula: |
      j = arange(most * page)
      used = j < lengths[:, None]
      pages_of = where(used, block_table[:, j // page], 0)
      k = swapaxes(k_cache[pages_of, j % page], 1, 2)
      v = swapaxes(where(used[..., None, None], v_cache[pages_of, j % page], 0), 1, 2)
      distance = lengths[:, None] - 1 - j
      out, lse = ops.attend(q[:, :, None], k, v, distance[:, None, None], used[:, None, None],
                            window_left=window_left, softcap=softcap)
      return out[:, :, 0]
  - name: cache_write
    inputs:
      k: T G D
      v: T G D
      k_cache: pages page G D
      v_cache: pages page G D
      slots: {shape: T, dtype: s64, fill: {permutation: [-1, pages * page]}}
    updates: [k_cache, v_cache]
    formula: |
      k_cache = put(k_cache.reshape(pages * page, G, D), slots, k, where=slots >= 0).reshape(k_cache.shape)
      v_cache = put(v_cache.reshape(pages * page, G, D), slots, v, where=slots >= 0).reshape(v_cache.shape)
      return k_cache, v_cache
  - name: merge_attention
    inputs: {out_a: T H D, lse_a: {shape: T H, dtype: f32}, out_b: T H D, lse_b: {shape: T H, dtype: f32}}
    formula: |
      both = stack((lse_a, lse_b))
      parts = where((both > -inf)[..., None], softmax(both, 0)[..., None] * stack((out_a, out_b)), 0)
      return sum(parts, 0), cast(logsumexp(both, 0), f32)

  - name: quantize
    about: To s8, with a scale for each `block` elements of a row. The last block may be short.
    inputs: {x: M K}
    attrs: {block: 32}
    formula: |
      blocks = pad(cast(x, f32), ((0, 0), (0, -K % block))).reshape(M, -(-K // block), block)
      scale = max(abs(blocks), -1) / 127
      codes = rint(blocks / where(scale == 0, 1, scale)[..., None]).reshape(M, K + -K % block)[:, :K]
      return cast(clip(codes, -127, 127), s8), cast(scale, f32)
  - name: dequantize
    inputs: {codes: {shape: M K, dtype: s8}, scale: {shape: _ _, dtype: f32}}
    attrs: {block: [1, 32], out_dtype: f32}
    formula: return cast(codes * scale[arange(M)[:, None] // block[0], arange(K) // block[1]], out_dtype)
  - name: scaled_mm
    inputs:
      a: {shape: M K, dtype: s8}
      b: {shape: N K, dtype: s8}
      a_scale: {dtype: f32}
      b_scale: {dtype: f32}
      bias: N
    attrs: {a_block: [1, 32], b_block: [32, 32]}
    formula: return cast(ops.dequantize(a, a_scale, a_block) @ ops.dequantize(b, b_scale, b_block).T + bias, bias.dtype)
  - name: int4_gemm
    inputs: {a: M K, packed: {shape: _ _, dtype: s32}, scales: groups N, zeros: {shape: groups N//8, dtype: s32}}
    attrs: {packing: {default: gptq, choices: [gptq, awq]}}
    require: ['packed.shape == ((K // 8, N) if packing == "gptq" else (K, N // 8))']
    formula: |
      shifts = 4 * (arange(8) if packing == "gptq" else array((0, 4, 1, 5, 2, 6, 3, 7)))
      w = (packed[:, None] >> shifts[:, None] if packing == "gptq" else packed[..., None] >> shifts) & 15
      zero = ((zeros[..., None] >> shifts) & 15) + (packing == "gptq")
      w = (w.reshape(groups, K // groups, N) - zero.reshape(groups, 1, N)) * scales[:, None]
      return a @ w.reshape(K, N)
  - name: topk_values
    inputs: {x: "*rows n"}
    attrs: {k: 1}
    require: [0 <= k <= n]
    formula: return flip(sort(x), -1)[..., :k]
  - name: argmax
    inputs: {x: "..."}
    attrs: {dim: -1}
    formula: return argmax(x, dim)
  - name: moe_gate
    about: The experts in falling order of their scores.
    inputs: {logits: T E, bias: {shape: E, dtype: f32, optional: true}}
    attrs: {k: 2, scoring: {default: softmax, choices: [softmax, sigmoid]}, renormalize: false}
    formula: |
      scores = softmax(cast(logits, f32)) if scoring == "softmax" else sigmoid(cast(logits, f32))
      ids = argsort(-logits if bias is None else -(scores + bias))[:, :k]
      weights = take_along_axis(scores, ids, 1)
      return cast(weights / sum(weights, 1, keepdims=True) if renormalize else weights, f32), cast(ids, s32)
  - name: grouped_gemm
    inputs: {a: M K, b: E N K, starts: {shape: E+1, dtype: s32, fill: {offsets: [0, M]}}}
    formula: return einsum("mk,mnk->mn", a, b[sum(arange(M)[:, None] >= starts[1:], 1)])
  - name: moe
    inputs: {x: T D, w_up: E 2*F D, w_down: E D F, weights: {shape: T k, dtype: f32}, ids: {shape: T k, dtype: s32, range: [0, E]}}
    formula: |
      hidden = ops.act_and_mul(einsum("td,tkfd->tkf", x, w_up[ids]))
      return sum(weights[..., None] * einsum("tkf,tkdf->tkd", hidden, w_down[ids]), 1)
  - name: embedding
    inputs: {ids: {dtype: s64, range: [0, V]}, table: V D}
    formula: return table[ids]
  - name: gather
    inputs: {x: R C, index: {shape: r c, dtype: s64, range: [0, C]}}
    formula: return take_along_axis(x[:r], index, 1)
  - name: scatter_add
    inputs: {x: R C, index: {shape: r C, dtype: s64, range: [0, R]}, source: r C}
    formula: return scatter_add(x, index, source, 0)

  - name: conv
    inputs: {x: "N C *space", weight: "O _ *window", bias: {shape: O, optional: true}}
    attrs: {stride: 1, padding: 0, dilation: 1, groups: 1}
    formula: return conv(x, weight, bias, stride, padding, dilation, groups)
  - name: conv_transpose
    inputs: {x: "N C *space", weight: "C _ *window", bias: {shape: O, optional: true}}
    attrs: {stride: 1, padding: 0, output_padding: 0}
    formula: return conv_transpose(x, weight, bias, stride, padding, output_padding)
  - name: max_pool
    inputs: {x: "N C *space"}
    attrs: &pooling {size: 2, stride: 2, padding: 0}
    formula: return max_pool(x, size, stride, padding)
  - name: avg_pool
    inputs: {x: "N C *space"}
    attrs: *pooling
    formula: return avg_pool(x, size, stride, padding)

define:
  - &case {dtype: [f32, f16, bf16]}
  - &rows {shape: [5, 200]}
  - &row {shape: [200]}
  - &image {shape: [3, 6, 9, 11]}
  - &channels {shape: [6]}
  - &q {shape: [2, 4, 19, 32]}
  - &kv {shape: [2, 2, 13, 32]}
  - &cache {shape: [7, 4, 2, 16], overwrite: [{at: [0], fill: {constant: .nan}}, {at: [5, [1, 4]], fill: {constant: .nan}}]}

cases:
  - {<<: *case, name: rms_norm, op: rms_norm, inputs: {x: *rows, weight: *row}, attrs: {weight_offset: 1, eps: 0.1}}
  - {<<: *case, name: add_rms_norm, op: add_rms_norm, inputs: {x: *rows, residual: *rows, weight: *row}}
  - {<<: *case, name: layer_norm, op: layer_norm, inputs: {x: {shape: [50, 8]}, weight: {shape: [8]}, bias: {shape: [8]}}}
  - {<<: *case, name: group_norm, op: group_norm, inputs: {x: *image, weight: *channels, bias: *channels}, attrs: {groups: 2}}
  - {<<: *case, name: batch_norm/training, op: batch_norm, inputs: {x: *image, weight: *channels, bias: *channels}}
  - <<: *case
    name: batch_norm/inference
    op: batch_norm
    inputs: {x: *image, weight: *channels, bias: *channels, running_mean: *channels, running_var: {shape: [6], fill: {uniform: [0.5, 2]}}}
  - <<: *case
    name: activation
    op: activation
    matrix: {kind: [relu, silu, gelu, gelu_tanh, gelu_quick, tanh, sigmoid, softplus]}
    inputs: {x: {shape: [999], fill: {normal: [0, 3]}}}
    attrs: {kind: $kind}
  - {<<: *case, name: act_and_mul, op: act_and_mul, inputs: {x: *rows}}
  - {<<: *case, name: log_softmax, op: log_softmax, inputs: {x: *rows}}
  - <<: *case
    name: cross_entropy
    op: cross_entropy
    matrix: {smoothing: [0, 0.1]}
    inputs: {logits: *rows, target: {shape: [5], dtype: s64, values: [3, 199, -100, 0, 77]}}
    attrs: {smoothing: $smoothing}
  - <<: *case
    name: rope
    op: rope
    matrix: {style: [neox, interleaved]}
    inputs:
      x: {shape: [7, 3, 24]}
      positions: {shape: [7], dtype: s32, fill: {range: [0, 40]}}
      cos: {shape: [40, 8], fill: uniform}
      sin: {shape: [40, 8], fill: uniform}
    attrs: {style: $style}
  - {<<: *case, name: attention/window, op: attention, inputs: {q: *q, k: *kv, v: *kv}, attrs: {window_left: 4, window_right: 0}}
  - {<<: *case, name: attention/softcap, op: attention, inputs: {q: *q, k: *kv, v: *kv}, attrs: {softcap: 2}}
  - <<: *case
    name: attention/alibi
    op: attention
    inputs: {q: *q, k: *kv, v: *kv, alibi_slopes: {shape: [4], dtype: f32, values: [0.25, 0.0625, 0.015625, 0.004]}}
  - <<: *case
    name: attention/sinks
    op: attention
    inputs: {q: *q, k: *kv, v: *kv, sinks: {shape: [4], dtype: f32}}
    attrs: {window_right: 0}
  - <<: *case
    name: varlen_attention
    op: varlen_attention
    inputs:
      q: {shape: [20, 4, 16]}
      k: {shape: [31, 2, 16]}
      v: {shape: [31, 2, 16]}
      q_starts: {shape: [5], dtype: s32, values: [0, 6, 6, 9, 20]}
      k_starts: {shape: [5], dtype: s32, values: [0, 10, 14, 14, 31]}
    attrs: {window_right: 0}
  - <<: *case
    name: paged_attention
    op: paged_attention
    inputs:
      q: {shape: [3, 4, 16]}
      k_cache: *cache
      v_cache: *cache
      block_table: {shape: [3, 3], dtype: s32, values: [[4, 2, 5], [4, 9999, -7], [6, 1, 3]]}
      lengths: {shape: [3], dtype: s32, values: [9, 3, 12]}
    attrs: {window_left: 9}
  - <<: *case
    name: cache_write
    op: cache_write
    inputs:
      k: {shape: [4, 2, 16]}
      v: {shape: [4, 2, 16]}
      k_cache: *cache
      v_cache: {shape: [7, 4, 2, 16], view: interleaved}
      slots: {shape: [4], dtype: s64, values: [9, -1, 0, 22]}
  - <<: *case
    name: merge_attention
    op: merge_attention
    inputs:
      out_a: {shape: [9, 4, 16], overwrite: [{at: [[0, 2]], fill: {constant: .nan}}]}
      lse_a: {shape: [9, 4], dtype: f32, overwrite: [{at: [[0, 2]], fill: {constant: -.inf}}]}
      out_b: {shape: [9, 4, 16]}
      lse_b: {shape: [9, 4], dtype: f32, overwrite: [{at: [[1, 3]], fill: {constant: -.inf}}]}
  - <<: *case
    name: quantize
    op: quantize
    inputs: {x: {shape: [5, 200], overwrite: [{at: [1, [32, 64]], fill: {constant: 0}}]}}
  - name: dequantize
    op: dequantize
    matrix: {out: [f32, f16, bf16]}
    inputs: {codes: &codes {shape: [40, 80], dtype: s8}, scale: &scales {shape: [40, 3], dtype: f32, fill: {uniform: [0.001, 0.02]}}}
    attrs: {out_dtype: $out}
  - <<: *case
    name: scaled_mm
    op: scaled_mm
    inputs: {a: *codes, b: *codes, a_scale: *scales, b_scale: {<<: *scales, shape: [2, 3]}, bias: {shape: [40]}}
  - <<: *case
    name: int4_gemm
    op: int4_gemm
    matrix: {packing: [{label: gptq, name: gptq, packed: [16, 24]}, {label: awq, name: awq, packed: [128, 3]}]}
    inputs:
      a: {shape: [5, 128]}
      packed: {shape: $packed, dtype: s32}
      scales: {shape: [4, 24], fill: {uniform: [0.01, 0.1]}}
      zeros: {shape: [4, 3], dtype: s32}
    attrs: {packing: $name}
  - {<<: *case, name: topk_values, op: topk_values, inputs: {x: *rows}, attrs: {k: 8}}
  - {<<: *case, name: argmax, op: argmax, inputs: {x: {shape: [28, 9], fill: permutation}}}
  - <<: *case
    name: moe_gate/softmax
    op: moe_gate
    inputs: {logits: {shape: [6, 8], fill: {permutation: [-24, 24]}}}
    attrs: {renormalize: true}
  - <<: *case
    name: moe_gate/sigmoid
    op: moe_gate
    inputs: {logits: {shape: [6, 4]}, bias: {shape: [4], dtype: f32, values: [0, 3, -3, 1.5]}}
    attrs: {scoring: sigmoid}
  - <<: *case
    name: grouped_gemm
    op: grouped_gemm
    inputs: {a: {shape: [23, 64]}, b: {shape: [5, 17, 64]}, starts: {shape: [6], dtype: s32, fill: {offsets: [0, 23]}}}
  - <<: *case
    name: moe
    op: moe
    inputs:
      x: {shape: [9, 32]}
      w_up: {shape: [4, 48, 32], fill: {normal: [0, 0.2]}}
      w_down: {shape: [4, 32, 24], fill: {normal: [0, 0.2]}}
      weights: {shape: [9, 2], dtype: f32, fill: {uniform: [0, 1]}}
      ids: {shape: [9, 2], dtype: s32, fill: {range: [0, 4]}}
  - {<<: *case, name: embedding, op: embedding, inputs: {ids: {shape: [3, 7], dtype: s64, fill: {range: [0, 5]}}, table: *rows}}
  - {<<: *case, name: gather, op: gather, inputs: {x: *rows, index: {shape: [4, 30], dtype: s64, fill: {range: [0, 200]}}}}
  - <<: *case
    name: scatter_add
    op: scatter_add
    inputs: {x: *rows, index: {shape: [9, 200], dtype: s64, fill: {range: [0, 5]}}, source: {shape: [9, 200]}}
  - <<: *case
    name: conv
    op: conv
    inputs: {x: *image, weight: {shape: [6, 3, 3, 3]}, bias: *channels}
    attrs: {stride: 2, padding: 1, groups: 2}
  - <<: *case
    name: conv_transpose
    op: conv_transpose
    inputs: {x: *image, weight: {shape: [6, 6, 3, 3]}, bias: *channels}
    attrs: {stride: 2, padding: 1, output_padding: 1}
  - {<<: *case, name: max_pool, op: max_pool, inputs: {x: *image}, attrs: {size: 3, padding: 1}}
  - {<<: *case, name: avg_pool, op: avg_pool, inputs: {x: *image}, attrs: {size: 3, padding: 1}}
