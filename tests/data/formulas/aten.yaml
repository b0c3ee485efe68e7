# The core ATen operators that models decompose into, each with its formula, under the dtype of their result.
# The inputs are those of functions.yaml.
float:
  view(x.contiguous(), [8, -1]): x.reshape(8, -1)
  _unsafe_view(x.contiguous(), [-1]): x.reshape(-1)
  reshape(x, [5, -1]): x.reshape(5, -1)
  permute(x, [0, 2, 3, 1]): x.transpose(0, 2, 3, 1)
  transpose(x, 1, 3): swapaxes(x, 1, 3)
  t(w): w.T
  expand(v, [3, -1]): broadcast_to(v, (3, -1))
  slice(x, 2, 1, 9223372036854775807, 2): "x[:, :, 1:9223372036854775807:2]"
  select(x, 1, -1): "x[:, -1]"
  squeeze(unsqueeze(x, 2), [2]): squeeze(expand_dims(x, 2), 2)
  clone(alias(detach(lift_fresh_copy(x)))): x
  flip(x, [1, 3]): flip(x, (1, 3))
  repeat(w, [2, 1, 3]): tile(w, (2, 1, 3))
  as_strided(x, [4, 5], [7, 2], 3): "x.reshape(-1)[3 + 7 * arange(4)[:, None] + 2 * arange(5)]"
  index(x, [None, o, o]): "x[:, o, o]"
  index_put(x, [None, o], s): "x[:, o] = s; x"
  gather(x, 3, k % 6): take_along_axis(x, k % 6, 3)
  index_select(x, 1, o): take(x, o, 1)
  embedding(w, k % 6): w[k % 6]
  diagonal(x, 1, 2, 3): "x[..., arange(5), arange(5) + 1]"
  cat([x, y], 2): concatenate((x, y), 2)
  split_with_sizes(x, [1, 3], 1): split(x, (1,), 1)
  constant_pad_nd(x, [2, -1, 0, 1], 1.5): pad(x, ((0, 0), (0, 0), (0, 1), (2, -1)), 1.5)
  slice_scatter(x, y[:, :2], 1, 0, 4, 2): "x[:, 0:4:2] = y[:, :2]; x"
  select_scatter(x, y[0], 0, 1): "x[1] = y[0]; x"
  copy(x, v): broadcast_to(v, x.shape)
  full_like(x, 3) + full([6], 0.5, dtype=x.dtype) * scalar_tensor(2): full(x.shape, 3.0) + full(6, 0.5) * 2
  _to_copy(i, dtype=x.dtype): cast(i, x.dtype)
  neg(x): -x
  abs(x): abs(x)
  sign(x): sign(x)
  relu(x): relu(x)
  clamp(x, -0.3, 0.7): clip(x, -0.3, 0.7)
  maximum(x, y): maximum(x, y)
  minimum(x, y): minimum(x, y)
  where(m, x, y): where(m, x, y)
  add(x, y, alpha=0.3): x + 0.3 * y
  sub(x, v): x - v
  mul(x, y): x * y
  div(x, p): x / p
  reciprocal(p): 1 / p
  pow(p, 2.5): p**2.5
  exp(x): exp(x)
  expm1(x): expm1(x)
  log(p): log(p)
  log1p(p): log1p(p)
  sqrt(p): sqrt(p)
  rsqrt(p): rsqrt(p)
  tanh(x): tanh(x)
  sigmoid(x): sigmoid(x)
  erf(x): erf(x)
  sin(x): sin(x)
  cos(x): cos(x)
  sum(x, [1, 2]): sum(x, (1, 2))
  mean(x, [3], True): mean(x, 3, True)
  cumsum(x, 2): cumsum(x, 2)
  cumprod(p, 3): cumprod(p, 3)
  var(x, [1, 3], correction=1): var(x, (1, 3), 1)
  var_mean(x, [3], correction=0): var(x, 3), mean(x, 3)
  amax(x, [0, 2]): max(x, (0, 2))
  amin(x, [1]): min(x, 1)
  max(x, 1)[0]: max(x, 1)
  min(x): min(x)
  max_pool2d_with_indices(x, [2, 3], [1, 2], [1, 1])[0]: max_pool(x, (2, 3), (1, 2), 1)
  max_pool3d_with_indices(x[:, None], [2, 2, 2])[0]: "max_pool(x[:, None], 2)"
  avg_pool2d(x, [3, 3], [2, 2], [1, 1]): avg_pool(x, 3, 2, 1)
  # PyTorch has these two only in f32 on the CPU.
  avg_pool3d(x[:, None].float(), [2, 2, 2]).to(x.dtype): "avg_pool(x[:, None], 2)"
  _adaptive_avg_pool3d(x[:, None].float(), [2, 1, 3]).to(x.dtype): "avg_pool(x[:, None], (2, 5, 2))"
  _adaptive_avg_pool2d(x, [1, 4]): >-
    at, cell = arange(6), arange(4)[:, None];
    inside = (at >= cell * 6 // 4) & (at * 4 < (cell + 1) * 6);
    sum(where(inside, x[..., None, :], 0), (2, 4))[:, :, None] / (5 * sum(inside, 1))
  mm(x[0, 0], w): x[0, 0] @ w
  bmm(x[0], y[0].mT): x[0] @ y[0].mT
  addmm(w[0], x[0, 0], w, beta=0.5, alpha=2): 0.5 * w[0] + 2 * (x[0, 0] @ w)
  convolution(x, f, v[:4], [1, 2], [1, 0], [2, 1], False, [0, 0], 1): "conv(x, f, v[:4], (1, 2), (1, 0), (2, 1))"
  # On the CPU, PyTorch would add up the taps in 16 bits.
  convolution(x.float(), f.float(), None, [2, 2], [1, 0], [1, 1], True, [1, 0], 2).to(x.dtype):
    conv_transpose(x, f, None, 2, (1, 0), (1, 0), 2)
bool:
  gt(x, y): x > y
  ge(x, 0): x >= 0
  lt(x, v): x < v
  le(i, j): i <= j
  eq(j, 3): j == 3
  ne(j, 3): j != 3
  logical_not(j - 1): j - 1 == 0
  logical_and(m, x > 0): m & (x > 0)
  logical_or(m, x > 0): m | (x > 0)
  any(x > 1, 3): any(x > 1, 3)
  isnan(e): isnan(e)
s32:
  bitwise_and(i, j): i & j
  bitwise_or(i, j): i | j
  bitwise_not(i): ~i
s64:
  arange(2, 30, 3): arange(2, 30, 3)
  argmax(g, 1): argmax(g, 1)
  argmin(g, 2): argmin(g, 2)
