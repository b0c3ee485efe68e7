---
name: varlen_attention
about: attention on B sequences that are packed end to end. Any of them may be empty
inputs:
  q: {shape: Tq H D, about: "query tokens, query heads, head dim"}
  k: {shape: Tk G D, about: "key tokens, KV heads, head dim"}
  v: Tk G Dv
  q_starts: {shape: B+1, dtype: [s32, s64], fill: {offsets: [0, Tq]}, about: rises from 0 to Tq}
  k_starts: {shape: B+1, dtype: [s32, s64], fill: {offsets: [0, Tk]}, about: rises from 0 to Tk}
attrs:
  scale: {type: float, optional: true, about: multiplies the scores; 1/sqrt(head dim) by default}
  causal: {default: none, choices: [none, top_left, bottom_right], about: as in attention for each sequence}
  window_left: -1
  window_right: -1
  softcap: 0.0
  lse: {default: false, about: "adds an f32 output (Tq, H)"}
assume:
  - B > 0 and G > 0 and D > 0
  - q_starts.dtype == k_starts.dtype
  - scale is None or abs(scale) < inf
  - window_left >= -1 and window_right >= -1
  - 0 <= softcap < inf
require:
  - {that: H % G == 0, else: "the number of query heads ({H}) is not a multiple of the number of KV heads ({G})"}
formula: |
  i, j = arange(Tq)[:, None], arange(Tk)
  sequence = sum(i >= q_starts[1:], 1, keepdims=True)
  seen = (j >= k_starts[sequence]) & (j < k_starts[sequence + 1])
  distance = i + (k_starts - q_starts)[sequence if causal == "top_left" else sequence + 1] - j
  seen = seen if causal == "none" else seen & (distance >= 0)
  seen = seen if window_left < 0 else seen & (distance <= window_left)
  seen = seen if window_right < 0 else seen & (-distance <= window_right)
  # A kernel may scale q first and round it.
  q = q * (D**-0.5 if scale is None else scale)
  scores = swapaxes(q, 0, 1).reshape(G, H // G, Tq, D) @ transpose(k, (1, 2, 0))[:, None]
  scores = scores if softcap == 0 else softcap * tanh(scores / softcap)
  scores = where(seen, scores, -inf)
  p = where(any(seen, -1, keepdims=True), softmax(scores), 0)
  out = swapaxes((p @ swapaxes(v, 0, 1)[:, None]).reshape(H, Tq, Dv), 0, 1)
  return (out, cast(logsumexp(scores, -1).reshape(H, Tq).T, f32)) if lse else out
