# act_and_mul and its gradient. A case merges an operator's call with a kind of test.
version: 1
define:
  - &kinds [relu, silu, gelu, gelu_tanh, gelu_quick, tanh, sigmoid, softplus]
  - &gates [silu, gelu, gelu_tanh]
  - &x {shape: $x, fill: {normal: [0, 2]}}
  - &any {dtype: [f16, bf16, f32], cross: pairwise, attrs: {kind: $kind}}
  - &forward {<<: *any, op: act_and_mul, inputs: {x: *x}}
  - &backward {<<: *any, op: act_and_mul_backward, tags: [training], inputs: {dy: {shape: $y}, x: *x}}
  - &two-sizes [{label: ragged, x: [2, 3, 26], y: [2, 3, 13]}, {label: aligned, x: [5, 128], y: [5, 64]}]

  - &each-kind
    about: Each activation, and the default. Catches swapped or interleaved halves, and one GELU in place of another.
    tier: smoke
    dtype: [bf16, f32]
    matrix: {kind: [null, relu, gelu, gelu_tanh, gelu_quick, tanh, sigmoid, softplus], size: *two-sizes}
  - &widths
    about: Widths around vector and block sizes, and real models'. Catches a dropped tail, and a second half that is taken to be aligned.
    matrix:
      width: [{d: 1, n: 2}, {d: 4, n: 8}, {d: 7, n: 14}, {d: 12, n: 24}, {d: 33, n: 66}, {d: 130, n: 260}, {d: 255, n: 510},
              {d: 768, n: 1536}, {d: 1025, n: 2050}, {d: 1408, n: 2816}, {d: 3420, n: 6840}, {d: 8200, n: 16400}, {d: 18944, n: 37888}]
      kind: *gates
      rows: [{label: "3", x: [3, $n], y: [3, $d]}]
  - &extents
    about: Many rows, very long rows and ranks from 1 to 8. Catches grid limits, and rows counted from the first axis alone.
    dtype: $dtype
    matrix:
      size:
        - {label: 65539x8, dtype: bf16, x: [65539, 16], y: [65539, 8], kind: silu}
        - {label: 1031x33, dtype: f32, x: [1031, 66], y: [1031, 33], kind: gelu}
        - {label: 259x256, dtype: f16, x: [259, 512], y: [259, 256], kind: gelu_tanh}
        - {label: 1x65544, dtype: f16, x: [1, 131088], y: [1, 65544], kind: silu}
        - {label: 47x384, dtype: bf16, x: [47, 768], y: [47, 384], kind: silu}
        - {label: 100x96, dtype: f16, x: [100, 192], y: [100, 96], kind: gelu}
        - {label: 2x5632, dtype: bf16, x: [2, 11264], y: [2, 5632], kind: gelu_tanh}
        - {label: rank-1, dtype: f16, x: [80], y: [40], kind: silu}
        - {label: rank-8, dtype: f32, x: [2, 1, 3, 2, 1, 2, 2, 18], y: [2, 1, 3, 2, 1, 2, 2, 9], kind: silu}
  - &empty
    about: No rows, as for an expert with no tokens, or rows of no elements.
    dtype: bf16
    matrix: {size: [{x: [0, 128], y: [0, 64]}, {x: [2, 0, 6], y: [2, 0, 3]}, {x: [3, 0], y: [3, 0]}]}
    attrs: {}
  - &magnitudes
    about: Gates far from zero, or near it. Catches NaN from an exponential that overflows, a clamp, and a product formed too early in f16.
    matrix:
      values: [{label: wide, gate: {normal: [0, 12]}, up: {normal: [0, 12]}}, {label: large-gate, gate: {normal: [0, 4000]}, up: uniform},
               {label: large-up, gate: {uniform: [-12, 1]}, up: {normal: [0, 5000]}}, {label: small, gate: {normal: [0, 0.01]}, up: normal}]
      kind: *kinds
  - &halves {shape: [4, 272], fill: $gate, overwrite: {at: [all, [136, 272]], fill: $up}}
  - &views
    about: An input is a view, and all else suits a 16-byte vector path. Catches assumed alignment, and a pitch taken to be the width.
    dtype: [bf16, f32]
    attrs: {}
  - &view {shape: [3, 4, $n], view: $view, offset: $offset}
  - &view-axis
    - {label: misaligned, view: null, offset: 1}
    - {label: half-aligned, view: null, offset: 4}
    - {label: pitched, view: pitched, offset: 0}
    - {label: padded, view: padded, offset: 0}
    - {label: gapped, view: gapped, offset: 0}
    - {label: interleaved, view: interleaved, offset: 0}
    - {label: transposed, view: transposed, offset: 0}
    - {label: stepped, view: stepped, offset: 0}
    - {label: repeated, view: broadcast_first, offset: 0}
  - &invalid
    about: The last axis has no two halves, or dy does not match them, so the backend must reject the call.
    tier: smoke
    dtype: f16
    attrs: {}
    expect: {error: true}
cases:
  - {<<: [*each-kind, *forward], name: act_and_mul/kinds}
  - {<<: [*widths, *forward], name: act_and_mul/widths}
  - {<<: [*extents, *forward], name: act_and_mul/extents}
  - {<<: [*empty, *forward], name: act_and_mul/empty, tags: [empty]}
  - {<<: [*magnitudes, *forward], name: act_and_mul/magnitudes, inputs: {x: *halves}}
  - {<<: [*views, *forward], name: act_and_mul/views, tags: [strided], matrix: {view: *view-axis, n: [80]}, inputs: {x: *view}}
  - {<<: [*invalid, *forward], name: act_and_mul/invalid, tags: [invalid], matrix: {x: [[3, 7], [4, 33], []]}}
  - <<: *forward
    name: act_and_mul/range
    about: Products far outside f16's range. Catches bf16 or f32 that passes through f16.
    dtype: [bf16, f32]
    matrix: {deviation: [1.0e+6, 1.0e-9], kind: [silu, gelu_tanh]}
    inputs: {x: {shape: [4, 144], fill: {normal: [0, $deviation]}}}

  - {<<: [*each-kind, *backward], name: act_and_mul_backward/kinds}
  - {<<: [*widths, *backward], name: act_and_mul_backward/widths}
  - {<<: [*extents, *backward], name: act_and_mul_backward/extents}
  - {<<: [*empty, *backward], name: act_and_mul_backward/empty, tags: [empty, training]}
  - {<<: [*magnitudes, *backward], name: act_and_mul_backward/magnitudes, inputs: {dy: {shape: [4, 136], fill: uniform}, x: *halves}}
  - <<: [*views, *backward]
    name: act_and_mul_backward/views
    tags: [strided, training]
    matrix: {view: *view-axis, of: [{label: dy, n: 40, dy: *view, x: {shape: [3, 4, 80]}}, {label: x, n: 80, dy: {shape: [3, 4, 40]}, x: *view}]}
    inputs: {dy: $dy, x: $x}
  - <<: *backward
    name: act_and_mul_backward/in-place
    about: The gradient overwrites x, as in Liger. Catches one half that is stored before the other has read it.
    matrix: {kind: *gates, size: *two-sizes}
    in_place: {0: x}
  - <<: *backward
    name: act_and_mul_backward/zeros
    about: Gates of exactly zero. Catches a relu whose slope there is 1, and a sigmoid recovered by dividing by the gate.
    matrix: {kind: [relu, silu]}
    inputs: {dy: {shape: [4, 24]}, x: {shape: [4, 48], fill: {choice: [0, -0.0, 1, -2]}}}
  - <<: [*invalid, *backward]
    name: act_and_mul_backward/invalid
    tags: [invalid, training]
    matrix: {fault: [{label: odd-width, x: [3, 7], y: [3, 3]}, {label: dy-as-wide-as-x, x: [3, 8], y: [3, 8]}, {label: other-rows, x: [3, 8], y: [2, 4]}]}
