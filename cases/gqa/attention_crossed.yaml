# Each kind of input to attention against every other, for bugs that need two conditions at once.
version: 1
define:
  - &crossed
    op: attention
    dtype: [f16, bf16, f32]
    cross: pairwise
    attrs: {causal: $causal, scale: $scale}
  - &q {shape: [$n, $h, $sq, $d]}
  - &k {shape: [$n, $g, $sk, $d]}
  - &v {shape: [$n, $g, $sk, $dv]}
  - &heads [{label: mha, n: 1, h: 2, g: 2}, {label: batch, n: 3, h: 1, g: 1}, {label: mqa, n: 2, h: 2, g: 1},
            {label: gqa, n: 1, h: 6, g: 2}]
  - &first-key {at: [all, all, all, 0], fill: {constant: 1}}
  - &masks
    - {label: none, mask: null}
    - {label: bool, mask: {shape: [$n, $h, $sq, $sk], dtype: bool, overwrite: *first-key}}
    - {label: padding, mask: {shape: [$n, 1, 1, $sk], dtype: bool, overwrite: *first-key}}
    - {label: bias, mask: {shape: [1, $h, $sq, $sk]}}
  # A size with more queries than keys sets `tall` to the tags that bottom_right then needs.
  - &anchors [{label: none, causal: none, tags: []}, {label: top_left, causal: top_left, tags: []},
              {label: bottom_right, causal: bottom_right, tags: $tall}]
  - &wide {tall: []}
  - &tall {tall: [convention, masked_row]}
  - &plain {vq: null, vk: null, vv: null, oq: 0, ok: 0, ov: 0}
cases:
  - <<: *crossed
    name: attention/crossed-sizes
    about: Common head dims combined with lengths, head counts, masks and value ranges, to find bugs that need two conditions at once.
    tier: smoke
    matrix:
      sizes: [{d: 16, dv: 24}, {d: 32, dv: 32}, {d: 40, dv: 40}, {d: 64, dv: 64}, {d: 72, dv: 72}, {d: 80, dv: 80},
              {d: 96, dv: 64}, {d: 128, dv: 128}, {d: 160, dv: 160}, {d: 256, dv: 256}]
      lengths:
        - {<<: *wide, label: 1x1, sq: 1, sk: 1}
        - {<<: *wide, label: 1x128, sq: 1, sk: 128}
        - {<<: *wide, label: 1x515, sq: 1, sk: 515}
        - {<<: *wide, label: 4x65, sq: 4, sk: 65}
        - {<<: *wide, label: 8x8, sq: 8, sk: 8}
        - {<<: *wide, label: 32x32, sq: 32, sk: 32}
        - {<<: *wide, label: 17x35, sq: 17, sk: 35}
        - {<<: *tall, label: 67x9, sq: 67, sk: 9}
      heads: *heads
      mask: *masks
      anchor: *anchors
      values:
        - {label: normal, of_qk: normal, of_v: normal, scale: null}
        - {label: scaled, of_qk: normal, of_v: {normal: [1, 1]}, scale: 0.21}
        - {label: large-products, of_qk: {normal: [0, 256]}, of_v: normal, scale: 1.9073486328125e-6}
        - {label: large-values, of_qk: normal, of_v: {uniform: [30000, 60000]}, scale: 0.05}
    inputs: {q: {<<: *q, fill: $of_qk}, k: {<<: *k, fill: $of_qk}, v: {<<: *v, fill: $of_v}, mask: $mask}
    tags: $tags

  - <<: *crossed
    name: attention/crossed-lengths
    about: Many tiles of queries and keys combined with head counts, masks and causal modes, to find bugs that need two conditions.
    matrix:
      lengths:
        - {<<: *wide, label: 1x1031, sq: 1, sk: 1031, d: 64, dv: 64}
        - {<<: *wide, label: 2x2050, sq: 2, sk: 2050, d: 8, dv: 4}
        - {<<: *wide, label: 18x300, sq: 18, sk: 300, d: 8, dv: 16}
        - {<<: *wide, label: 65x257, sq: 65, sk: 257, d: 4, dv: 4}
        - {<<: *wide, label: 128x128, sq: 128, sk: 128, d: 8, dv: 8}
        - {<<: *tall, label: 260x33, sq: 260, sk: 33, d: 8, dv: 5}
        - {<<: *tall, label: 40x1, sq: 40, sk: 1, d: 1, dv: 3}
      heads: *heads
      mask: *masks
      anchor: *anchors
      scale: [null, 0.8]
    inputs: {q: *q, k: *k, v: *v, mask: $mask}
    tags: $tags

  - <<: *crossed
    name: attention/crossed-views
    about: Strided or misaligned q, k and v combined with long sequences, head dims and masks, to find paths that ignore strides.
    tier: smoke
    matrix:
      strided:
        - {<<: *plain, label: q-offset, oq: 1}
        - {<<: *plain, label: q-interleaved, vq: interleaved}
        - {<<: *plain, label: q-stepped, vq: stepped}
        - {<<: *plain, label: k-offset, ok: 2}
        - {<<: *plain, label: k-pitched, vk: pitched}
        - {<<: *plain, label: k-transposed, vk: transposed}
        - {<<: *plain, label: v-offset, ov: 1}
        - {<<: *plain, label: v-padded, vv: padded}
        - {<<: *plain, label: v-transposed, vv: transposed}
        - {label: all-offset, vq: null, vk: null, vv: null, oq: 3, ok: 1, ov: 2}
        - {label: all-different, vq: transposed, vk: interleaved, vv: gapped, oq: 0, ok: 1, ov: 0}
      size:
        - {<<: *wide, label: long-cache, sq: 1, sk: 1030, d: 8, dv: 8}
        - {<<: *wide, label: large-head, sq: 2, sk: 19, d: 128, dv: 128}
        - {<<: *wide, label: wider-values, sq: 5, sk: 33, d: 16, dv: 40}
        - {<<: *wide, label: narrower-values, sq: 9, sk: 260, d: 12, dv: 4}
        - {<<: *tall, label: many-queries, sq: 131, sk: 7, d: 8, dv: 8}
        - {<<: *tall, label: one-key, sq: 3, sk: 1, d: 8, dv: 8}
      heads: *heads
      mask: *masks
      anchor: *anchors
      scale: [null, 0.15]
    inputs:
      q: {<<: *q, view: $vq, offset: $oq}
      k: {<<: *k, view: $vk, offset: $ok}
      v: {<<: *v, view: $vv, offset: $ov}
      mask: $mask
    tags: $tags
