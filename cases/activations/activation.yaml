# activation and its gradient. A case merges an operator's call with a kind of test.
version: 1
define:
  - &kinds [relu, silu, gelu, gelu_tanh, gelu_quick, tanh, sigmoid, softplus]
  - &smooth [silu, gelu, gelu_tanh, gelu_quick, tanh, sigmoid, softplus]
  - &x {shape: $shape, fill: $fill}
  - &any {dtype: [f16, bf16, f32], cross: pairwise, attrs: {kind: $kind}}
  - &forward {<<: *any, op: activation, inputs: {x: *x}}
  - &backward {<<: *any, op: activation_backward, tags: [training], inputs: {dy: {shape: $shape}, x: *x}}

  - &each-kind
    about: Each activation where it bends. Catches a wrong constant, and one GELU in place of another.
    tier: smoke
    dtype: [bf16, f32]
    matrix: {kind: *kinds, values: [{label: normal, shape: [3, 67], fill: {normal: [0, 2]}}]}
  - &sizes
    about: Sizes around vectors and blocks, and ranks from 0 to 8. Catches a dropped tail, or one that takes another formula.
    dtype: $dtype
    matrix:
      size: [{dtype: f16, shape: [7]}, {dtype: bf16, shape: [1025]}, {dtype: f32, shape: [5, 51]}]
      kind: *kinds
      values: &normal [{label: normal, fill: {normal: [1, 2]}}]
    cross: null
  - &extents
    about: A scalar, rank 8, and more rows or blocks than one grid axis holds. Catches rank limits, and a grid-stride loop that stops early.
    dtype: $dtype
    matrix:
      size: [{dtype: f32, shape: [], kind: sigmoid}, {dtype: f16, shape: [2, 1, 3, 2, 1, 2, 2, 9], kind: gelu},
             {dtype: bf16, shape: [65539, 9], kind: relu}, {dtype: f16, shape: [270001], kind: silu}]
      values: *normal
  - &empty {about: No elements. Catches a launch of zero blocks., dtype: f16, matrix: {shape: [[0], [3, 0, 8]], kind: [silu], fill: [normal]}}
  - &sweep
    about: f32 across each range where a kernel changes its approximation or an exponential overflows. Catches NaN, and cut-offs set too early.
    dtype: f32
    matrix:
      kind: *kinds
      values: [{label: to-0.01, shape: [512], fill: {uniform: [-0.01, 0.01]}}, {label: to-25, shape: [4096], fill: {uniform: [-25, 25]}},
               {label: to-200, shape: [1024], fill: {uniform: [-200, 200]}}]

  # These ranges of bits are the infinities and NaNs.
  - &f16 {dtype: f16, cuts: [{at: [[0x7c00, 0x8000]], fill: normal}, {at: [[0xfc00, 0x10000]], fill: normal}]}
  - &bf16 {dtype: bf16, cuts: [{at: [[0x7f80, 0x8000]], fill: normal}, {at: [[0xff80, 0x10000]], fill: normal}]}
  - &every {shape: [65536], fill: every, overwrite: $cuts}
  - &exhaustive {about: Every finite 16-bit input. Catches an error at any one of them., dtype: $dtype}

  - &view {shape: [3, 4, 40], view: $view, offset: $offset}
  - &dense {shape: [3, 4, 40]}
  - &view-axis
    - {label: misaligned, view: null, offset: 1}
    - {label: pitched, view: pitched, offset: 0}
    - {label: gapped, view: gapped, offset: 0}
    - {label: transposed, view: transposed, offset: 0}
    - {label: stepped, view: stepped, offset: 0}
    - {label: repeated, view: broadcast_last, offset: 0}
  - &views {about: One input is a view. Catches assumed alignment and ignored strides., dtype: [bf16, f32]}
cases:
  - {<<: [*each-kind, *forward], name: activation/kinds}
  - {<<: [*sizes, *forward], name: activation/sizes}
  - {<<: [*extents, *forward], name: activation/extents}
  - {<<: [*empty, *forward], name: activation/empty, tags: [empty]}
  - {<<: [*sweep, *forward], name: activation/f32-ranges}
  - <<: *forward
    name: activation/f32-exponents
    about: Inputs of every exponent. Catches an overflow, or a range reduction that fails, far from zero.
    dtype: f32
    matrix: {kind: *smooth, values: [{label: bits, shape: [4096], fill: bits}]}
  - <<: [*exhaustive, *forward]
    name: activation/every-input
    matrix: {format: [{<<: *f16, label: f16}, {<<: *bf16, label: bf16}], kind: *smooth}
    inputs: {x: *every}
  - &relu {<<: [*exhaustive, *forward], name: activation/every-f16-relu, matrix: {format: [{<<: *f16, label: f16}]}, inputs: {x: *every}, attrs: {kind: relu}}
  - {<<: *relu, name: activation/every-bf16-relu, tags: [convention, subnormal_f32], matrix: {format: [{<<: *bf16, label: bf16}]}}
  - {<<: [*views, *forward], name: activation/views, tags: [strided], matrix: {view: *view-axis, kind: [gelu, silu]}, inputs: {x: *view}}
  - <<: *forward
    name: activation/in-place
    about: The output overwrites x. Catches a last vector that overlaps the one before, and so applies the function twice.
    matrix: {kind: [silu, gelu_tanh, relu], view: [contiguous, pitched]}
    inputs: {x: {shape: [5, 37], view: $view}}
    in_place: {0: x}
  - <<: *forward
    name: activation/infinities
    about: The bounded functions have limits at both infinities. Catches NaN from one infinite exponential divided by another.
    matrix: {kind: [relu, tanh, sigmoid, softplus], values: [{label: both, shape: [67], fill: {choice: [.inf, -.inf, 1]}}]}
  - &nan
    <<: *forward
    name: activation/nan
    about: NaN stays NaN. Catches a clamp that turns it into a number.
    dtype: [f16, f32]
    matrix: {kind: *smooth, values: &nans [{label: some, shape: [67], fill: {choice: [.nan, 1, -2]}}]}
  - <<: *nan
    name: activation/relu-of-nan
    about: relu keeps NaN, as in PyTorch. A kernel that uses fmax gives 0.
    tags: [convention, relu_nan]
    matrix: {kind: [relu], values: *nans}

  - {<<: [*each-kind, *backward], name: activation_backward/kinds}
  - {<<: [*sizes, *backward], name: activation_backward/sizes}
  - {<<: [*extents, *backward], name: activation_backward/extents}
  - {<<: [*empty, *backward], name: activation_backward/empty, tags: [empty, training]}
  - {<<: [*sweep, *backward], name: activation_backward/f32-ranges}
  - <<: [*exhaustive, *backward]
    name: activation_backward/every-input
    about: Every finite f16, and every normal bf16 below 2^40, past which a cube may overflow. Catches an error at any one of them.
    matrix:
      format:
        - {<<: *f16, label: f16}
        - label: bf16
          dtype: bf16
          cuts: [{at: [[1, 0x80]], fill: normal}, {at: [[0x5380, 0x8080]], fill: normal}, {at: [[0xd380, 0x10000]], fill: normal}]
      kind: *kinds
    inputs: {dy: {shape: [65536], fill: {uniform: [0.5, 2]}}, x: *every}
  - <<: [*views, *backward]
    name: activation_backward/views
    tags: [strided, training]
    matrix: {view: *view-axis, kind: [gelu, silu], of: [{label: dy, dy: *view, x: *dense}, {label: x, dy: *dense, x: *view}]}
    inputs: {dy: $dy, x: $x}
  - <<: *backward
    name: activation_backward/zeros
    about: Inputs of exactly zero, under a large dy. Catches a relu whose slope there is 1, and a sigmoid recovered by dividing by x.
    tier: smoke
    dtype: f16
    matrix: {kind: [relu, silu, softplus]}
    inputs: {dy: {shape: [40], fill: {normal: [0, 8000]}}, x: {shape: [40], fill: {choice: [0, -0.0, 9, -2]}}}
  - <<: *backward
    name: activation_backward/invalid
    about: dy and x differ in shape, so the backend must reject the call.
    tier: smoke
    tags: [invalid, training]
    dtype: f32
    matrix: {dy: [[4, 5], [6, 4]], kind: [silu]}
    inputs: {dy: {shape: $dy}, x: {shape: [4, 6]}}
    expect: {error: true}
