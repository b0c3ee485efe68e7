# Keys are never fewer than queries where a row could otherwise be fully masked, which is a convention.
version: 1
define:
  - &floats [bf16, f16, f32]
  - &head_dims [64, 8, 32, 40, 72, 80, 96, 128, 160, 192, 256, 512]
  - &ratios [2, 1, 3, 4, 7, 8, 16]
  - &value_dims [{label: D, Dv: $D}, {label: 32, Dv: 32}, {label: 128, Dv: 128}]
  - &scales [null, 0.03, 1.0]
  - &softcaps [0, 2, 30]
  - &windows
    - {label: none, left: -1, right: -1}
    - {label: 0, left: 0}
    - {label: 17, left: 17}
    - {label: 64, left: 64}
    - {label: both, left: 31, right: 9}
  - &qkv
    q: {shape: [$N, $H, $Sq, $D]}
    k: {shape: [$N, $G, $Sk, $D]}
    v: {shape: [$N, $G, $Sk, $Dv]}
  - &extras
    - {label: none, sinks: null, alibi: null, lse: false}
    - {label: sinks, sinks: {shape: [$H], dtype: f32}}
    - {label: alibi, alibi: {shape: [$H], dtype: f32, fill: {uniform: [0, 0.5]}}}
    - {label: lse, lse: true}
  - &selecting {dtype: bool, overwrite: [{at: [all, all, all, 0], fill: {constant: 1}}]}
  - &attention {op: attention, dtype: *floats}
  - &options {ratio: *ratios, D: *head_dims, Dv: *value_dims, scale: *scales, softcap: *softcaps}
  - &attrs {scale: $scale, softcap: $softcap, causal: $causal, window_left: $left, window_right: $right}
  # Scores in the thousands leave a formula's bound nothing to compare.
  - &huge_scores ["[qk]=large", "[qk]=negative", "k_cache=large", "k_cache=negative", "all=large", "all=negative"]
cases:
  - <<: *attention
    name: attention/typical-prefill
    about: Causal self-attention over whole tiles.
    tags: [prefill]
    vary:
      sizes: {N: 1, G: 2, Sq: 128, Sk: Sq + past, H: G * ratio}
      options:
        <<: *options
        causal: [bottom_right, top_left, none]
        past: [0, 1, 64, 200]
        window: *windows
        extra: *extras
    inputs: {<<: *qkv, sinks: $sinks, alibi_slopes: $alibi}
    attrs: {<<: *attrs, lse: $lse}

  - <<: *attention
    name: attention/typical-decode
    about: One query on a cache of keys.
    tags: [decode]
    vary:
      sizes: {N: 2, G: 2, keys: 128, Sk: "max(keys, Sq)", H: G * ratio}
      options:
        <<: *options
        Sq: [1, 2, 4, 8]
        causal: [none, bottom_right]
        window: *windows
        extra: *extras
    inputs: {<<: *qkv, sinks: $sinks, alibi_slopes: $alibi}
    attrs: {<<: *attrs, lse: $lse}

  - <<: *attention
    name: attention/typical-masked
    about: Cross-attention with a mask over whole tiles.
    vary:
      sizes: {N: 2, G: 1, Sq: 32, Sk: 128, H: G * ratio}
      options:
        <<: *options
        mask:
          - {label: added, mask: {shape: [$N, $H, $Sq, $Sk]}}
          - {label: none, mask: null}
          - {label: added-shared, mask: {shape: [$Sq, $Sk]}}
          - {label: added-heads, mask: {shape: [1, $H, $Sq, $Sk]}}
          - {label: added-keys, mask: {shape: [$N, 1, 1, $Sk]}}
          - {label: bool, mask: {<<: *selecting, shape: [$N, 1, $Sq, $Sk]}}
          - {label: bool-heads, mask: {<<: *selecting, shape: [$N, $H, $Sq, $Sk]}}
          - {label: bool-keys, mask: {<<: *selecting, shape: [$N, 1, 1, $Sk]}}
      masked: mask
      skip: "mask=masked*,Sk=1"
    inputs: {<<: *qkv, mask: $mask}
    attrs: {scale: $scale, softcap: $softcap}

  - name: attention_backward/typical
    about: The gradients of causal self-attention over whole tiles.
    op: attention_backward
    tags: [training]
    dtype: *floats
    vary:
      sizes: {N: 1, G: 1, Sq: 64, Sk: Sq + past, H: G * ratio}
      options:
        <<: *options
        causal: [bottom_right, top_left, none]
        past: [0, 1, 200]
        window: [{label: none, left: -1, right: -1}, {label: 17, left: 17}, {label: both, left: 31, right: 9}]
      skip: *huge_scores
    inputs: {dout: {shape: [$N, $H, $Sq, $Dv]}, <<: *qkv}
    attrs: *attrs

  - name: varlen_attention/typical
    about: Packed sequences of random lengths, each attending to itself.
    op: varlen_attention
    tags: [prefill]
    dtype: *floats
    vary:
      sizes: {B: 4, G: 1, T: 128, H: G * ratio, ends: B + 1}
      options:
        <<: *options
        causal: [bottom_right, top_left, none]
        window: *windows
        lse: [false, true]
        index: [s32, s64]
      skip: *huge_scores
    inputs:
      q: {shape: [$T, $H, $D]}
      k: {shape: [$T, $G, $D]}
      v: {shape: [$T, $G, $Dv]}
      q_starts: {shape: [$ends], dtype: $index, storage: starts}
      k_starts: {shape: [$ends], dtype: $index, storage: starts}
    attrs: {<<: *attrs, lse: $lse}

  - name: varlen_attention/typical-chunked
    about: A decoding sequence beside a chunk of prefill and a new prompt.
    op: varlen_attention
    tags: [prefill, decode]
    dtype: *floats
    vary:
      sizes: {chunk: 32, past: 64, G: 1, H: G * ratio, q2: 1 + chunk, Tq: q2 + 16, k2: 2 * past + chunk, Tk: k2 + 16}
      options: {<<: *options, causal: [bottom_right, top_left, none], window: *windows, lse: [false, true]}
      skip: *huge_scores
    inputs:
      q: {shape: [$Tq, $H, $D]}
      k: {shape: [$Tk, $G, $D]}
      v: {shape: [$Tk, $G, $Dv]}
      q_starts: {shape: [4], dtype: s32, values: [0, 1, $q2, $Tq]}
      k_starts: {shape: [4], dtype: s32, values: [0, $past, $k2, $Tk]}
    attrs: {<<: *attrs, lse: $lse}

  - name: paged_attention/typical
    about: One query for each sequence, on shuffled pages.
    op: paged_attention
    tags: [decode]
    dtype: *floats
    vary:
      sizes: {B: 2, G: 2, keys: 128, H: G * ratio, most: -(-keys // page), pages: B * most + 1, shortest: -(-keys // 2)}
      options:
        ratio: *ratios
        D: *head_dims
        page: [16, 1, 8, 32, 64, 256]
        scale: *scales
        softcap: *softcaps
        left: [-1, 0, 17, 64]
        index: [s32, s64]
        lengths: [{label: ragged, fewest: $shortest}, {label: full, fewest: $keys}, {label: any, fewest: 1}]
        cache:
          - {label: plain, cache: $dtype, factor: null}
          - {label: f8e4m3, cache: f8e4m3, factor: &factor {shape: [], dtype: f32, fill: {uniform: [0.25, 2]}}}
          - {label: f8e5m2, cache: f8e5m2, factor: *factor}
      skip: *huge_scores
    inputs:
      q: {shape: [$B, $H, $D]}
      k_cache: &cache {shape: [$pages, $page, $G, $D], dtype: $cache}
      v_cache: *cache
      block_table: {shape: [$B, $most], dtype: $index, fill: {permutation: [0, $pages]}}
      lengths: {shape: [$B], dtype: $index, fill: {uniform: [$fewest, $keys]}}
      k_scale: $factor
      v_scale: $factor
    attrs: {scale: $scale, softcap: $softcap, window_left: $left}

  - name: cache_write/typical
    about: New tokens go to shuffled slots of a cache.
    op: cache_write
    tags: [decode]
    dtype: *floats
    vary:
      sizes: {T: 32, G: 2, D: 64, pages: T // page + 2}
      options: {page: [16, 1, 8, 64], index: [s64, s32]}
    inputs:
      k: {shape: [$T, $G, $D]}
      v: {shape: [$T, $G, $D]}
      k_cache: {shape: [$pages, $page, $G, $D]}
      v_cache: {shape: [$pages, $page, $G, $D]}
      slots: {shape: [$T], dtype: $index}

  - name: merge_attention/typical
    about: Two partial results of attention.
    op: merge_attention
    dtype: *floats
    vary:
      sizes: {T: 16, H: 4, D: 64}
      masked: [lse_a, lse_b]
    inputs:
      out_a: {shape: [$T, $H, $D]}
      lse_a: {shape: [$T, $H], dtype: f32}
      out_b: {shape: [$T, $H, $D]}
      lse_b: {shape: [$T, $H], dtype: f32}

  - &rope
    name: rope/typical
    about: Rotary embedding of whole heads.
    op: rope
    dtype: *floats
    vary:
      sizes: &heads {T: 32, H: 4, D: 64, pairs: "max(D // share, 1)"}
      options:
        <<: &rotations
          style: [neox, interleaved]
          share: [2, 4, 8]
          P: [64, 2100]
          table: [{label: same, table: $dtype}, {label: f32, table: f32}]
          index: [s64, s32]
        in_place: [{label: none, in_place: null}, {label: x, in_place: {0: x}}]
    in_place: $in_place
    inputs:
      x: {shape: [$T, $H, $D]}
      <<: &tables
        positions: {shape: [$T], dtype: $index}
        cos: {shape: [$P, $pairs], dtype: $table, fill: uniform}
        sin: {shape: [$P, $pairs], dtype: $table, fill: uniform}
    attrs: {style: $style}

  - <<: *rope
    name: rope_backward/typical
    op: rope_backward
    tags: [training]
    vary: {sizes: *heads, options: *rotations}
    in_place: null
    inputs: {dy: {shape: [$T, $H, $D]}, <<: *tables}

inconclusive:
  - attention_backward/typical@dtype=bf16,scale=1,dout=channels_last
  - attention/typical-decode@dtype=bf16,Dv=32,extra=sinks,k=shifted
  - attention/typical-decode@dtype=bf16,N=255,G=1,keys=2,ratio=4,softcap=30,window=17,all=negative
  - attention/typical-masked@dtype=bf16,softcap=30,q=large
  - attention/typical-prefill@dtype=bf16,D=256,extra=sinks,k=channels_last,all=uneven
  - attention/typical-prefill@dtype=f16,extra=alibi,q=large
  - attention/typical-prefill@dtype=f16,extra=lse,q=large
  - attention/typical-prefill@dtype=f16,extra=sinks,q=large
  - attention/typical-prefill@dtype=f16,window=17,q=large
  - attention/typical-prefill@dtype=f16,window=64,q=large
  - attention/typical-prefill@dtype=f16,window=both,q=large
  - attention_backward/typical@dtype=bf16,N=100,Sq=2,all=transposed,q=shifted
  - attention_backward/typical@dtype=bf16,Sq=65,v=negative,q=overlaps_dout
  - attention_backward/typical@dtype=bf16,Sq=67,scale=1
  - attention_backward/typical@dtype=bf16,all=integers
  - attention_backward/typical@dtype=bf16,all=uneven
  - attention_backward/typical@dtype=bf16,k=shifted
  - attention_backward/typical@dtype=bf16,q=uneven
  - attention_backward/typical@dtype=bf16,ratio=4,causal=top_left,all=wide,q=beside_dout
  - attention_backward/typical@dtype=bf16,scale=1
  - attention_backward/typical@dtype=bf16,scale=1,after=typical
  - attention_backward/typical@dtype=bf16,scale=1,all=strided
  - attention_backward/typical@dtype=f16,N=288,Sq=2,D=32,all=wide
  - attention_backward/typical@dtype=f16,all=wide
  - attention_backward/typical@dtype=f16,k=broadcast_last,v=shifted
  - attention_backward/typical@dtype=f16,v=negative
  - attention_backward/typical@dtype=f32,Sq=1
  - attention_backward/typical@dtype=f32,Sq=1,D=160
  - attention_backward/typical@dtype=f32,Sq=1,D=32
  - attention_backward/typical@dtype=f32,Sq=1,D=512
  - attention_backward/typical@dtype=f32,Sq=1,D=80
  - attention_backward/typical@dtype=f32,Sq=1,all=unit_odd
  - attention_backward/typical@dtype=f32,Sq=1,f32=f64
  - attention_backward/typical@dtype=f32,Sq=1,ratio=3
  - attention_backward/typical@dtype=f32,Sq=1,ratio=8
  - attention_backward/typical@dtype=f32,Sq=1,scale=0.03
  - attention_backward/typical@dtype=f32,Sq=1,softcap=30
  - attention_backward/typical@dtype=f32,Sq=1,window=both
  - attention_backward/typical@dtype=f32,all=shifted
  - paged_attention/typical@dtype=bf16,B=1,G=1,keys=136,D=256,k_cache=offset_8_bytes,v_cache=channels_last,q=shifted
  - paged_attention/typical@dtype=bf16,B=3,keys=1,ratio=8,scale=1,q=uneven
  - paged_attention/typical@dtype=bf16,G=8,keys=64,all=offset,lengths=stepped,q=interleaved,k_cache=shifted
  - paged_attention/typical@dtype=bf16,all=wide
  - paged_attention/typical@dtype=bf16,k_cache=shifted
  - paged_attention/typical@dtype=f16,B=1,G=1,keys=4104,all=shifted
  - paged_attention/typical@dtype=f16,B=1,keys=512,index=s64,q=pitched,all=wide
  - paged_attention/typical@dtype=f32,B=1,scale=1,cache=f8e4m3,q=stepped,all=offset_8_bytes
  - varlen_attention/typical-chunked@dtype=bf16,all=shifted
  - varlen_attention/typical-chunked@dtype=bf16,chunk=16,past=32,G=8,window=17,k=broadcast_first,all=shifted
  - varlen_attention/typical@dtype=bf16,B=288,all=shifted,k=beside_q
  - varlen_attention/typical@dtype=bf16,T=48,scale=1,all=broadcast_first,q=shifted
  - varlen_attention/typical@dtype=f16,all=shifted
