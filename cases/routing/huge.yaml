version: 1
define:
  - &model {tags: [model], tier: huge}
  - &experts {tags: [model, moe], tier: huge}
  - &far {tags: [far_offsets], tier: huge, dtype: f16}
  - &rows {shape: [5, 40], strides: [1073741888, 1]}
  - &long
    about: A row of over 1,024 tiles of 1,024, with its winner last. Catches a merge of the tiles that must fit one block.
    tier: huge
    dtype: f32
    inputs: {x: {shape: [1050627], overwrite: {at: [-1], fill: {constant: 30}}}}
cases:
  - {<<: *long, name: topk/long-row, op: topk, attrs: {k: 8}}
  - {<<: *long, name: argmax/long-row, op: argmax}

  - <<: *model
    name: topk/model
    about: A batch of vocabularies, and the scores of a long context. Catches paths that only large sizes select.
    op: topk
    dtype: $type
    matrix: {problem: [{type: f32, x: [128, 151936], k: 50}, {type: bf16, x: [64, 262144], k: 1024}, {type: f32, x: [8, 1048576], k: 2048}]}
    inputs: {x: {shape: $x}}
    attrs: {k: $k}

  - <<: *model
    name: argmax/model
    about: A batch of vocabularies, and a winner at an odd index past 2^24. Catches an index that is carried in a float.
    op: argmax
    dtype: bf16
    matrix: {x: [[256, 128256], [1, 16777220]]}
    inputs: {x: {shape: $x, overwrite: {at: [0, -1], fill: {constant: 30}}}}

  - <<: *experts
    name: moe_gate/model
    about: The routers of large models on a long prompt.
    op: moe_gate
    dtype: [f32, bf16]
    matrix:
      router:
        - {label: sigmoid-256, e: 256, scoring: sigmoid, bias: {shape: [256], dtype: f32, fill: {normal: [0, 0.1]}}}
        - {label: softmax-128, e: 128, scoring: softmax, bias: null}
    inputs: {logits: {shape: [16384, $e]}, bias: $bias}
    attrs: {k: 8, scoring: $scoring, renormalize: true}

  - <<: *experts
    name: grouped_gemm/model
    about: The experts of one rank, in prefill and in decode. Catches tile schedules that only large sizes select.
    op: grouped_gemm
    dtype: bf16
    matrix: {problem: [{m: 4096, e: 8, s: 9, n: 2048, k: 7168}, {m: 256, e: 128, s: 129, n: 768, k: 2048}]}
    inputs: {a: {shape: [$m, $k]}, b: {shape: [$e, $n, $k]}, starts: {shape: [$s], dtype: s32, fill: {offsets: [0, $m]}}}

  - <<: *experts
    name: moe/model
    about: Layers of real sizes, in prefill and in decode. Catches tile configurations that only large sizes select.
    op: moe
    dtype: bf16
    matrix:
      layer:
        - {label: prefill, t: 1024, k: 2, e: 8, d: 4096, f: 1024, ff: 2048, fill: {range: [0, 4]}, part: {at: [all, 0], fill: {range: [4, 8]}}}
        - {label: decode, t: 4, k: 8, e: 32, d: 7168, f: 256, ff: 512, fill: {permutation: [0, 32]}, part: null}
    inputs:
      x: {shape: [$t, $d]}
      w_up: {shape: [$e, $ff, $d], fill: {normal: [0, 0.02]}}
      w_down: {shape: [$e, $d, $f], fill: {normal: [0, 0.02]}}
      weights: {shape: [$t, $k], dtype: f32, fill: {uniform: [0.1, 1]}}
      ids: {shape: [$t, $k], dtype: s32, fill: $fill, overwrite: $part}

  - <<: *model
    name: embedding/model
    about: A prompt's lookup in a table of real size, and in one of more than 2^24 rows. Catches an index that is carried in a float.
    op: embedding
    dtype: bf16
    matrix: {table: [{v: 128256, d: 2048}, {v: 40000000, d: 2}]}
    inputs: {indices: {shape: [4, 2048], dtype: s64, fill: {range: [0, $v]}}, weight: {shape: [$v, $d], fill: bits}}

  - <<: *model
    name: gather/model
    about: Each token's log probability, and tokens put in their experts' order.
    op: gather
    dtype: bf16
    matrix:
      problem:
        - {dim: 1, x: [512, 128256], picked: [512, 1], n: 128256, view: contiguous}
        - {dim: 0, x: [2048, 4096], picked: [4096, 4096], n: 2048, view: broadcast_last}
    inputs: {x: {shape: $x}, index: {shape: $picked, dtype: s64, fill: {range: [0, $n]}, view: $view}}
    attrs: {dim: $dim}

  - <<: *model
    name: scatter_add/model
    about: Experts' outputs added back to their tokens, by whole rows or by element.
    op: scatter_add
    dtype: f32
    matrix: {view: [broadcast_last, contiguous]}
    inputs: {x: {shape: [512, 2048]}, index: {shape: [2048, 2048], dtype: s64, fill: {range: [0, 512]}, view: $view}, src: {shape: [2048, 2048]}}

  - <<: *far
    name: routing/far-offsets
    about: A small input has a huge stride. Catches offsets of rows or experts that are computed in 32 bits.
    op: $op
    matrix:
      call:
        - {label: topk, op: topk, inputs: {x: *rows}, attrs: {k: 3}}
        - {label: argmax, op: argmax, inputs: {x: *rows}, attrs: {}}
        - {label: topk-along, op: topk, inputs: {x: {shape: [40, 5], strides: [1, 1073741888]}}, attrs: {k: 3}}
        - {label: argmax-along, op: argmax, inputs: {x: *rows}, attrs: {dim: 0}}
        - {label: moe_gate-along, op: moe_gate, inputs: {logits: {shape: [40, 5], strides: [1, 1073741888]}}, attrs: {k: 3}}
        - {label: moe_gate, op: moe_gate, inputs: {logits: *rows}, attrs: {k: 3}}
        - {label: embedding, op: embedding, inputs: {indices: {shape: [5], dtype: s32, fill: {permutation: [0, 5]}}, weight: *rows}, attrs: {}}
        - {label: gather, op: gather, inputs: {x: *rows, index: &index {shape: [5, 40], dtype: s32, fill: {range: [0, 5]}}}, attrs: {}}
        - {label: scatter_add, op: scatter_add, inputs: {x: {shape: [5, 40], fill: exact}, index: *index, src: {<<: *rows, fill: exact}}, attrs: {}}
        - {label: gather-across, op: gather, inputs: {x: *rows, index: *index}, attrs: {dim: 1}}
        - {label: scatter_add-x, op: scatter_add, inputs: {x: {<<: *rows, fill: exact}, index: *index, src: {shape: [5, 40], fill: exact}}, attrs: {}}
        - label: grouped_gemm-a
          op: grouped_gemm
          inputs: {a: *rows, b: {shape: [5, 8, 40]}, starts: &starts {shape: [6], dtype: s32, values: [0, 1, 2, 3, 4, 5]}}
          attrs: {}
        - label: grouped_gemm-b
          op: grouped_gemm
          inputs: {a: {shape: [5, 40]}, b: {shape: [5, 8, 40], strides: [1073741888, 40, 1]}, starts: *starts}
          attrs: {}
        - label: moe-x
          op: moe
          inputs: &layer
            x: *rows
            w_up: {shape: [5, 16, 40], fill: {normal: [0, 0.2]}}
            w_down: {shape: [5, 40, 8]}
            weights: {shape: [5, 1], dtype: f32}
            ids: {shape: [5, 1], dtype: s32, fill: {permutation: [0, 5]}}
          attrs: {}
        - {label: moe-w_up, op: moe, inputs: {<<: *layer, x: {shape: [5, 40]}, w_up: {shape: [5, 16, 40], strides: [1073741888, 40, 1]}}, attrs: {}}
        - {label: moe-w_down, op: moe, inputs: {<<: *layer, x: {shape: [5, 40]}, w_down: {shape: [5, 40, 8], strides: [1073741888, 8, 1]}}, attrs: {}}
    inputs: $inputs
    attrs: $attrs
