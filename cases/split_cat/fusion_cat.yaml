# A split whose pieces go to cats: the first three rows of the fusion table, and the last.
version: 1
define:
  - &fusion
    tags: [fusion]
    dtype: [f16, f32, u8]
    cross: pairwise
    # `same` is the split's axis in the other sign, and `other` is not its axis.
    matrix:
      axis: &axes
        - {label: first, dim: 0, same: -3, other: 1, x: [12, 3, 5]}
        - {label: middle, dim: -2, same: 1, other: 2, x: [2, 12, 8]}
        - {label: last, dim: 2, same: 2, other: 0, x: [3, 5, 12]}
      sizes: &sizes [[4, 4, 4], [3, 7, 2], [5, 0, 7]]
      place: &places [{view: contiguous, offset: 0}, {view: contiguous, offset: 1}, {view: reversed, offset: 0},
                      {view: padded, offset: 3}]
    inputs: {x: &x {shape: $x, view: $view, offset: $offset, fill: bits}}
    outputs: [y]
  - &cut {name: cut, op: split, inputs: [x], outputs: [a, b, c], attrs: {dim: $dim, sizes: $sizes}}
  - &join {name: join, op: cat, inputs: [a, b, c], outputs: [y], attrs: {dim: $same}}
  - &use {name: use, op: permute, inputs: [y], outputs: [z], attrs: {dims: [2, 0, 1]}}
  - &split-goes {plan: {eliminated: [cut], kept: [join], needs: [split_into_cat]}}
cases:
  - <<: *fusion
    name: fusion/pair-cancels
    about: A cat undoes a split and feeds another operator. A backend that declares this fusion must launch neither split nor cat.
    tier: smoke
    graph: [*cut, *join, *use]
    outputs: [z]
    expect: {plan: {eliminated: [cut, join], kept: [use], needs: [cancel_pair]}}

  - <<: *fusion
    name: fusion/cat-is-the-output
    about: A cat undoes a split, but its result is a graph output. The split can be fused away, and the cat must still write the output.
    matrix: {axis: *axes, sizes: *sizes, place: *places, outputs: [[y, z], [z, y]]}
    graph: [*cut, *join, *use]
    outputs: $outputs
    expect: *split-goes

  - <<: *fusion
    name: fusion/pair-alone
    about: The whole graph is a split and a cat that undoes it. The split can be fused away, and the cat must still copy the input.
    tier: smoke
    graph: [*cut, *join]
    expect: *split-goes

  - <<: *fusion
    name: fusion/pieces-rearranged
    about: A cat reorders, repeats, drops or mixes the pieces of a split. Catches a fusion that wrongly cancels the two.
    matrix:
      pieces: [[c, b, a], [b, c, a], [a, c, b], [a, a, c], [a, b, c, a], [a, b], [b, c], [c], [a, b, c, w],
               [w, a, b, c], [a, w, c], [a, x, c]]
      axis: *axes
      sizes: *sizes
      place: *places
    inputs: {x: *x, w: {shape: $x, fill: bits}}
    graph: [*cut, {<<: *join, inputs: $pieces}, *use]
    outputs: [z]
    expect: *split-goes

  - <<: *fusion
    name: fusion/swapped-halves
    about: A cat swaps the two long pieces of a split. Catches wrong offsets when a fused cat reads them straight from the input.
    tier: smoke
    matrix: {axis: [{dim: 0, x: [512, 24]}, {dim: 1, x: [24, 512]}], sizes: [[139, 373], [256, 256]]}
    inputs: {x: {shape: $x, fill: bits}}
    graph: [{<<: *cut, outputs: [a, b]}, {<<: *join, inputs: [b, a], attrs: {dim: $dim}}]
    expect: *split-goes

  - <<: *fusion
    name: fusion/several-cats
    about: One cat undoes a split, but a second cat needs some pieces too. Catches a fusion that cancels the pair and loses them.
    graph: [*cut, *join, *use, {<<: *join, name: again, inputs: [c, a], outputs: [w]}]
    outputs: [z, w]
    expect: {plan: {eliminated: [cut], kept: [join, again], needs: [split_into_cat]}}

  - <<: *fusion
    name: fusion/two-splits
    about: A cat takes pieces 0, 1 and 2, but from two different splits. Catches a fusion that checks only their positions.
    inputs: {x: *x, w: {shape: $x, fill: bits}}
    graph: [*cut, {<<: *cut, name: other, inputs: [w], outputs: [d, e, f]}, {<<: *join, inputs: [a, e, c]}, *use]
    outputs: [z]
    expect: {plan: {eliminated: [cut, other], kept: [join], needs: [split_into_cat]}}

  - <<: *fusion
    name: fusion/pair-after-pair
    about: A split and cat that cancel feed a second split and cat. Catches a fusion that reads the tensor it has just removed.
    graph:
      - *cut
      - *join
      - {name: recut, op: split, inputs: [y], outputs: [d, e], attrs: {dim: $dim, size: 7}}
      - {<<: *join, name: swap, inputs: [e, d], outputs: [z]}
    outputs: [z]
    expect: {plan: {eliminated: [cut, join, recut], kept: [swap], needs: [cancel_pair, split_into_cat]}}

  - <<: *fusion
    name: fusion/piece-is-an-output
    about: A piece of a split is also a graph output, so it must be written. Catches a fusion that removes the split anyway.
    tier: smoke
    matrix: {axis: *axes, sizes: *sizes, outputs: [[z, a], [c, z], [a, b, c, z]]}
    inputs: {x: {shape: $x, fill: bits}}
    graph: [*cut, *join, *use]
    outputs: $outputs
    expect: {plan: {kept: [cut, join]}}

  - <<: *fusion
    name: fusion/cat-on-another-axis
    about: A cat joins all pieces of a split in order, but on another axis. Catches a fusion that cancels them without comparing axes.
    matrix: {axis: *axes, sizes: [[4, 4, 4]], place: *places}
    graph: [*cut, {<<: *join, attrs: {dim: $other}}, *use]
    outputs: [z]
    expect: {plan: {kept: [cut, join]}}

  - <<: *fusion
    name: fusion/piece-has-another-use
    about: A piece of a split goes to both a cat and a permute. Catches a fusion that removes the split and leaves permute no input.
    graph: [*cut, *join, {<<: *use, inputs: [c]}]
    outputs: [y, z]
    expect: {plan: {kept: [cut, join, use]}}
