# The far stride is 2^30 + 64, whose multiples pass 2^31 and 2^32 though it fits 32 bits.
version: 1
define:
  - &model {tier: huge, tags: [model], dtype: bf16}
  - &far
    tier: huge
    tags: [far_offsets]
    dtype: f16
    about: A small input has a huge stride. Catches offsets that are computed in 32 bits.
  - &near {shape: [5, 2, 32]}
  - &apart {shape: [5, 2, 32], strides: [1073741888, 32, 1]}
  - &positions {shape: [5], dtype: s32, values: [4, 0, 3, 2, 1]}
  - &table {shape: [5, 16], fill: uniform}
  - &tokens [{t: 8192, h: 32, d: 128, pairs: 64, style: neox}, {t: 2048, h: 128, d: 64, pairs: 32, style: interleaved}]
  - &long {shape: [$t], dtype: s64, fill: {range: [0, 163840]}}
  - &whole {shape: [163840, $pairs], dtype: f32, fill: uniform}
cases:
  - <<: *model
    name: rope/model
    about: The queries of a prefill, with tables for 163,840 positions, to reach the large-size paths.
    op: rope
    matrix: {size: *tokens}
    inputs: {x: {shape: [$t, $h, $d]}, positions: *long, cos: *whole, sin: *whole}
    attrs: {style: $style}

  - <<: *model
    name: rope_backward/model
    about: The query gradients of a training step, to reach the large-size paths.
    tags: [model, training]
    op: rope_backward
    matrix: {size: *tokens}
    inputs: {dy: {shape: [$t, $h, $d]}, positions: *long, cos: *whole, sin: *whole}
    attrs: {style: $style}

  - <<: *far
    name: rope/far-offsets
    op: rope
    matrix: {far: [{label: x, x: *apart, cos: *table}, {label: cos, x: *near, cos: {<<: *table, strides: [1073741888, 1]}}]}
    inputs: {x: $x, positions: *positions, cos: $cos, sin: *table}

  - <<: *far
    name: rope_backward/far-offsets
    tags: [far_offsets, training]
    op: rope_backward
    inputs: {dy: *apart, positions: *positions, cos: *table, sin: *table}

  - <<: *model
    name: attention/model-options
    about: Layers with a window and sinks, a softcap, or ALiBi, to reach the large-size paths.
    op: attention
    matrix:
      layer:
        - {label: sinks, q: [1, 64, 512, 64], kv: [1, 8, 512, 64], left: 127, softcap: 0, slopes: null, sinks: {shape: [64], dtype: f32}}
        - {label: softcap, q: [1, 8, 256, 256], kv: [1, 4, 5000, 256], left: 4095, softcap: 50, slopes: null, sinks: null}
        - {label: alibi, q: [4, 32, 1, 128], kv: [4, 32, 2048, 128], left: -1, softcap: 0, sinks: null,
           slopes: {shape: [32], dtype: f32, fill: {uniform: [0.004, 0.8]}}}
    inputs: {q: {shape: $q}, k: {shape: $kv}, v: {shape: $kv}, alibi_slopes: $slopes, sinks: $sinks}
    attrs: {causal: bottom_right, window_left: $left, softcap: $softcap}

  - <<: *model
    name: varlen_attention/model
    about: A batch of prompts, and chunks of prompts beside decoding sequences, to reach the large-size paths.
    tags: [model, prefill]
    op: varlen_attention
    matrix:
      batch: [{label: prompts, tq: 2048, tk: 2048, of_q: &starts [0, 1100, 1117, 1630, 2048], of_k: *starts},
              {label: mixed, tq: 512, tk: 8192, of_q: [0, 1, 2, 400, 512], of_k: [0, 4100, 4700, 7000, 8192]}]
    inputs:
      q: {shape: [$tq, 8, 128]}
      k: {shape: [$tk, 2, 128]}
      v: {shape: [$tk, 2, 128]}
      q_starts: {shape: [5], dtype: s32, values: $of_q}
      k_starts: {shape: [5], dtype: s32, values: $of_k}
    attrs: {causal: bottom_right}

  - <<: *far
    name: varlen_attention/far-offsets
    op: varlen_attention
    matrix:
      far: [{label: q, q: *apart, k: *near, v: *near}, {label: k, q: *near, k: *apart, v: *near}, {label: v, q: *near, k: *near, v: *apart}]
    inputs: {q: $q, k: $k, v: $v, q_starts: &two {shape: [3], dtype: s32, values: [0, 2, 5]}, k_starts: *two}

  - <<: *model
    name: merge_attention/model
    about: The parts of a chunked prefill, and of latent attention in decode, to reach the large-size paths.
    op: merge_attention
    matrix: {size: [{t: 4096, h: 32, d: 128}, {t: 128, h: 128, d: 512}]}
    inputs: {out_a: &out {shape: [$t, $h, $d]}, lse_a: &lse {shape: [$t, $h], dtype: f32, fill: {normal: [8, 2]}}, out_b: *out, lse_b: *lse}

  - <<: *far
    name: merge_attention/far-offsets
    op: merge_attention
    matrix: {far: [{label: a, a: *apart, b: *near}, {label: b, a: *near, b: *apart}]}
    inputs: {out_a: $a, lse_a: &few {shape: [5, 2], dtype: f32}, out_b: $b, lse_b: *few}

  - <<: *model
    name: attention_backward/model
    about: Heads of a causal layer and of an encoder in training, to reach the large-size paths.
    tags: [model, training]
    op: attention_backward
    matrix:
      layer: [{label: causal, q: [1, 4, 1024, 128], kv: [1, 1, 1024, 128], causal: top_left},
              {label: encoder, q: [2, 12, 512, 64], kv: [2, 12, 512, 64], causal: none}]
    inputs: {dout: {shape: $q}, q: {shape: $q}, k: {shape: $kv}, v: {shape: $kv}}
    attrs: {causal: $causal}

  - <<: *far
    name: attention_backward/far-offsets
    tags: [far_offsets, training]
    op: attention_backward
    matrix:
      far:
        - {label: dout, dout: &batches {shape: [5, 1, 3, 32], strides: [1073741888, 96, 32, 1]}, q: &dense {shape: [5, 1, 3, 32]}, k: *dense, v: *dense}
        - {label: q, dout: *dense, q: *batches, k: *dense, v: *dense}
        - {label: k, dout: *dense, q: *dense, k: *batches, v: *dense}
        - {label: v, dout: *dense, q: *dense, k: *dense, v: *batches}
    inputs: {dout: $dout, q: $q, k: $k, v: $v}
