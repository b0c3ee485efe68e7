---
name: attention
released: true
about: softmax(scale * q k^T + mask) v, with H query heads that share G KV heads; query head h uses KV head h / (H/G)
inputs:
  q: {shape: N H Sq D, about: "batch, query heads, query length, head dim"}
  k: {shape: N G Sk D, about: "batch, KV heads, key length, head dim"}
  v: {shape: N G Sk Dv, about: "batch, KV heads, key length, head dim of v"}
  mask: {about: "broadcasts to (N, H, Sq, Sk); a bool keeps the keys where it is true, and a float is added to the scores", optional: true, dtype: any}
  alibi_slopes: {shape: H, dtype: f32, optional: true, fill: {uniform: [0, 0.5]}, about: "each score loses slope * |p - j|, for a query at position p and key j"}
  sinks: {shape: H, dtype: f32, optional: true, about: "one more score in each row's denominator, which has no value"}
attrs:
  scale: {type: float, optional: true, about: multiplies the scores; 1/sqrt(head dim) by default}
  causal:
    default: none
    choices: [none, top_left, bottom_right]
    about: none means no causal mask; the others name the corner of the scores that it is aligned to
  window_left: {default: -1, about: how many keys before the query's position are seen; -1 for all}
  window_right: {default: -1, about: how many keys after it are seen; -1 for all}
  softcap: {default: 0.0, about: "unless it is 0, a scaled score s becomes softcap * tanh(s / softcap)"}
  lse: {default: false, about: "adds an f32 output (N, H, Sq), the natural logarithm of the denominator"}
assume:
  - {that: q.ndim == k.ndim == v.ndim == 4, else: "q, k and v must have rank 4, but are {q.shape}, {k.shape} and {v.shape}"}
  - that: >-
      len(q) == len(k) == len(v) or broadcast_shapes(len(q), len(k)) is None
      or broadcast_shapes(broadcast_shapes(len(q), len(k)), len(v)) is None
    else: the batch sizes of q, k and v differ and would have to broadcast
  - {that: "k.shape[1] == v.shape[1]", else: "k has {k.shape[1]} heads and v has {v.shape[1]}"}
  - {that: "k.shape[1] > 0", else: k has no heads}
  - {that: "q.shape[3] > 0", else: the head dim is 0}
  - {that: "mask is None or mask.dtype in (bool, q.dtype)", else: "the mask must be bool or {q.dtype}, but is {mask.dtype}"}
  - {that: scale is None or abs(scale) < inf, else: the scale is not finite}
  - window_left >= -1 and window_right >= -1
  - 0 <= softcap < inf
require:
  - {that: H % G == 0, else: "the number of query heads ({H}) is not a multiple of the number of KV heads ({G})"}
  - that: mask is None or broadcast_shapes(mask.shape, (N, H, Sq, Sk)) == (N, H, Sq, Sk)
    else: "the mask of shape {mask.shape} does not broadcast to the scores of shape {(N, H, Sq, Sk)}"
formula: |
  factor = D**-0.5 if scale is None else scale
  # A kernel may scale q first and round it. For a plain call, the C++ reference allows for that.
  is_plain = (alibi_slopes is None and sinks is None and window_left < 0 and window_right < 0
              and softcap == 0 and not lse)
  scores = (q if is_plain else q * factor).reshape(N, G, H // G, Sq, D) @ k[:, :, None].mT
  scores = scores.reshape(N, H, Sq, Sk)
  scores = scores * factor if is_plain else scores
  scores = scores if softcap == 0 else softcap * tanh(scores / softcap)
  distance = arange(Sq)[:, None] + (0 if causal == "top_left" else Sk - Sq) - arange(Sk)
  scores = scores if alibi_slopes is None else scores - alibi_slopes[:, None, None] * abs(distance)
  scores = scores if mask is None or mask.dtype == bool else scores + mask
  seen = full((Sq, Sk), True) if causal == "none" else distance >= 0
  seen = seen if window_left < 0 else seen & (distance <= window_left)
  seen = seen if window_right < 0 else seen & (-distance <= window_right)
  seen = seen if mask is None else seen & (mask if mask.dtype == bool else mask != -inf)
  scores = where(seen, scores, -inf)
  sink = None if sinks is None else broadcast_to(cast(sinks, q.dtype)[:, None, None], (N, H, Sq, 1))
  scores = scores if sinks is None else concatenate((scores, sink), -1)
  p = softmax(scores) if sinks is None else softmax(scores)[..., :Sk]
  # A fully masked row gives zeros.
  p = where(any(seen, -1, keepdims=True), p, 0)
  out = (p.reshape(N, G, H // G, Sq, Sk) @ v[:, :, None]).reshape(N, H, Sq, Dv)
  return (out, cast(logsumexp(scores, -1), f32)) if lse else out
