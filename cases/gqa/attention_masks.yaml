# attention under masks and causal diagonals. A fully masked row appears only under the tag masked_row.
version: 1
define:
  - &qkv
    q: {shape: [2, $h, $sq, $d]}
    k: &kv {shape: [2, $g, $sk, $d]}
    v: *kv
  - &masked
    op: attention
    dtype: [f16, bf16, f32]
    cross: pairwise
    attrs: {causal: $causal}
  - &causal [none, top_left, bottom_right]
  - &heads [{h: 2, g: 2}, {h: 3, g: 1}, {h: 6, g: 2}]
  # `open` attends, and `shut` does not.
  - &bool {label: bool, type: bool, random: uniform, open: {constant: true}, shut: {constant: false}}
  - &infinite {label: infinite, type: $dtype, random: {choice: [0, -.inf]}, open: {constant: 0}, shut: {constant: -.inf}}
  - &bias {label: bias, type: $dtype, random: {normal: [0, 2]}, open: normal, shut: {constant: -.inf}}
  - &finite {label: finite, type: $dtype, random: {choice: [0, 1, -10000]}, open: {constant: 0}, shut: {constant: -10000}}
cases:
  - <<: *masked
    name: attention/mask-shapes
    about: Bool and additive masks in every shape that broadcasts to the scores. Catches a mask indexed with the wrong strides.
    matrix:
      mask:
        - {label: full, shape: [2, $h, $sq, $sk], first: [all, all, all, 0]}
        - {label: shared-by-batches, shape: [1, $h, $sq, $sk], first: [all, all, all, 0]}
        - {label: shared-by-heads, shape: [2, 1, $sq, $sk], first: [all, all, all, 0]}
        - {label: shared-by-queries, shape: [2, $h, 1, $sk], first: [all, all, all, 0]}
        - {label: one-matrix, shape: [1, 1, $sq, $sk], first: [all, all, all, 0]}
        - {label: key-padding, shape: [2, 1, 1, $sk], first: [all, all, all, 0]}
        - {label: per-head, shape: [1, $h, 1, $sk], first: [all, all, all, 0]}
        - {label: rank-3, shape: [$h, $sq, $sk], first: [all, all, 0]}
        - {label: rank-2, shape: [$sq, $sk], first: [all, 0]}
        - {label: rank-1, shape: [$sk], first: [0]}
        - {label: shared-by-keys, shape: [2, 1, $sq, 1], first: [all]}
        - {label: scalar, shape: [], first: []}
      lengths: [{sq: 1, sk: 40}, {sq: 2, sk: 2}, {sq: 5, sk: 11}, {sq: 16, sk: 16}, {sq: 4, sk: 131}, {sq: 19, sk: 35}]
      kind: [*bool, *infinite, *bias, *finite]
      heads: *heads
      causal: *causal
      d: [8, 16]
    inputs: {<<: *qkv, mask: {shape: $shape, dtype: $type, fill: $random, overwrite: {at: $first, fill: $open}}}

  - <<: *masked
    name: attention/masks-on-many-tiles
    about: A mask that spans several tiles of queries and keys. Catches wrong mask offsets in later tiles, and a mask that gets scaled.
    matrix:
      lengths: [{sq: 64, sk: 64, d: 64}, {sq: 67, sk: 130, d: 16}, {sq: 130, sk: 133, d: 8}, {sq: 8, sk: 70, d: 128},
                {sq: 2, sk: 1030, d: 8}]
      kind: [*bool, *infinite, *bias]
      causal: *causal
      scale: [null, 0.2]
    inputs:
      q: {shape: [1, 2, $sq, $d]}
      k: &one-head {shape: [1, 1, $sk, $d]}
      v: *one-head
      mask: {shape: [1, 2, $sq, $sk], dtype: $type, fill: $random, overwrite: {at: [all, all, all, 0], fill: $open}}
    attrs: {causal: $causal, scale: $scale}

  - <<: *masked
    name: attention/masked-tiles
    about: Whole tiles of keys are masked out. Catches an online softmax that gives NaN while its running maximum is still -inf.
    tier: smoke
    matrix:
      hidden: [{sk: 40, keys: [0, 1]}, {sk: 40, keys: [0, 32]}, {sk: 70, keys: [0, 69]}, {sk: 140, keys: [0, 128]},
               {sk: 270, keys: [0, 257]}, {sk: 200, keys: [64, 192]}, {sk: 140, keys: [3, 140]},
               {sk: 1100, keys: [0, 1030]}]
      kind: [*bool, *infinite, *finite]
      sq: [1, 5]
    inputs:
      q: {shape: [1, 2, $sq, 8]}
      k: {shape: [1, 1, $sk, 8]}
      v: {shape: [1, 1, $sk, 8], overwrite: {at: [all, all, $keys], fill: {normal: [0, 1000]}}}
      mask: {shape: [$sq, $sk], dtype: $type, fill: $open, overwrite: {at: [all, $keys], fill: $shut}}
    attrs: {}

  - <<: *masked
    name: attention/causal-anchors
    about: Causal attention with fewer queries than keys. Catches a mask aligned to the top left instead of the bottom right, or the reverse.
    tier: smoke
    matrix:
      lengths: [{sq: 1, sk: 2}, {sq: 1, sk: 70}, {sq: 2, sk: 3}, {sq: 4, sk: 33}, {sq: 16, sk: 32}, {sq: 17, sk: 64},
                {sq: 31, sk: 33}, {sq: 33, sk: 98}, {sq: 5, sk: 258}]
      causal: [top_left, bottom_right]
      heads: *heads
      d: [8]
    inputs: *qkv

  - <<: *masked
    name: attention/more-queries-than-keys
    about: Causal attention with more queries than keys. With bottom_right, the first rows are fully masked and must be zeros.
    tags: $tags
    matrix:
      lengths: [{sq: 2, sk: 1}, {sq: 7, sk: 3}, {sq: 33, sk: 32}, {sq: 70, sk: 5}, {sq: 131, sk: 66}]
      anchor: [{label: top_left, causal: top_left, tags: []},
               {label: bottom_right, causal: bottom_right, tags: [convention, masked_row]}]
      heads: [{h: 1, g: 1}, {h: 6, g: 2}]
      mask: [{label: none, mask: null}, {label: bias, mask: {shape: [$sq, $sk]}}]
      d: [8]
    inputs: {<<: *qkv, mask: $mask}

  - <<: *masked
    name: attention/masked-row
    about: A fully masked row must be zeros, not NaN or the mean of v. Libraries differ, and PyTorch's cuDNN kernel gives other values.
    tags: [convention, masked_row]
    tier: smoke
    matrix:
      hidden:
        - {label: one-row, sq: 8, sk: 16, shape: [8, 16], at: [3]}
        - {label: last-row, sq: 19, sk: 70, shape: [19, 70], at: [-1]}
        - {label: one-batch, sq: 1, sk: 300, shape: [2, 1, 1, 300], at: [0]}
        - {label: shared-by-keys, sq: 5, sk: 9, shape: [5, 1], at: [[1, 3]]}
        - {label: left-padding, sq: 12, sk: 12, shape: [2, 1, 1, 12], at: [1, all, all, [0, 5]]}
      kind: [*bool, *infinite]
      causal: *causal
      heads: [{h: 2, g: 2}, {h: 4, g: 2}]
      d: [16, 64]
    inputs: {<<: *qkv, mask: {shape: $shape, dtype: $type, fill: $open, overwrite: {at: $at, fill: $shut}}}

  - <<: *masked
    name: attention/no-keys
    about: With a key length of 0, every output row must be zeros. Catches an early return that leaves the output unwritten.
    tags: [convention, masked_row, empty]
    matrix: {causal: *causal, size: [{label: small, h: 4, g: 2, sq: 3, sk: 0, d: 8}]}
    inputs: *qkv
