# Formulas that are also NumPy programs, under the dtype of their result. "float" is that of the case.
# tests/cli/test_functions.py describes the inputs. A semicolon ends a line.
float: |
  x + y
  x - v
  x * s
  x / p
  -x + +y
  1 - 2 * x / 3
  x**2 + p**0.5 + p**-0.5 + p**3
  p**1.7 + p**-2 + x**0 + p**5
  p**y + 2**x
  power(p, y)
  frexp(x)[0]
  ldexp(x, frexp(y)[1])
  resize(x, (3, -1, 2, 40))
  x if fits((1, 2), (1, 3)) and not fits((2, 2), (1, 3)) else y
  gather_matmul(x, stack((w, -w, 2 * w)), arange(x.shape[-2]) % 3)
  x // 0.5
  p % 0.75
  x * m + j
  x @ w
  matmul(x.mT, y)
  v @ w
  x @ v
  x[:, :1] @ y.mT[:1]
  exp(x)
  exp2(x)
  expm1(x)
  log(p)
  log2(p)
  log10(p)
  log1p(p)
  sqrt(p)
  rsqrt(p)
  tanh(x)
  sigmoid(x)
  erf(x)
  erfc(x)
  arctan(x)
  sinh(x)
  cosh(x)
  sin(x)
  cos(x)
  floor(x)
  ceil(x)
  trunc(x)
  rint(x)
  round(x)
  sign(x)
  abs(x)
  square(x)
  reciprocal(p)
  relu(x)
  softplus(x)
  maximum(x, v)
  minimum(0.25, x)
  clip(x, -1, 0.5)
  clip(x, max=v)
  where(m, x, y)
  where(x > y, v, 2)
  where(i, x, -inf)
  where(True, v, x)
  where(isfinite(e), e, x)
  cast(cast(x, f32) * 3, x.dtype)
  x * sqrt(2 / pi) * exp(1) * abs(-2) * maximum(1, 2) * float(3) * int(2.7)
  sum(p)
  sum(x, 1)
  x.sum(axis=(0, -1), keepdims=True)
  sum(x, ())
  prod(p, -1)
  mean(x, (1, 2))
  max(x)
  max(x, 2, keepdims=True)
  min(x, (-1, 0))
  logsumexp(x, -1)
  logsumexp(where(m, x, -inf), (1, 2))
  var(x, -1)
  var(x, (0, 2, 3), ddof=1, keepdims=True)
  std(x, 1, ddof=1)
  cumsum(x, 1)
  cumsum(v)
  cumprod(p, axis=-2)
  softmax(x)
  softmax(x, 1)
  log_softmax(x, 2)
  sort(x)
  sort(x * 2, 1)
  einsum("abcd,abed->abce", x, y)
  einsum("abcd,de->ebac", x, w)
  einsum("abcd->db", x)
  einsum("abcd,d->ad", x, v)
  einsum("i,j->ij", v, v)
  reshape(x, (-1, x.shape[-1]))
  (x * 2).reshape(x.shape[::-1])
  x.T.reshape(-1)
  (x + y).reshape(x.shape[0] * 2, x.shape[1] // 2, x.shape[3], x.shape[2]).T
  transpose(x, (2, 0, -1, 1))
  x.transpose(1, 0, 3, 2) * 2
  swapaxes(x, 0, -2)
  moveaxis(x, 0, 2)
  expand_dims(x, -2)
  squeeze(x[:, :1], 1)
  squeeze(x[:1, :, None])
  broadcast_to(v, x.shape)
  repeat(x, 3, 1)
  repeat(x * 2, 2)
  repeat(x, 0, -1)
  tile(x, (2, 1, 3))
  tile(v, (2, 2))
  concatenate((x, y * 2, x[:0], p))
  concatenate([x[..., :1], softmax(y), zeros_like(x)], axis=-1)
  stack((x, y), -2)
  stack((x * 2, y * 3, p, exp(x), tanh(y)))
  x[..., :2] * array((0.5, 3))
  split(x, 2, 1)
  split(x * 2, (1, 3, 3, -1), axis=-1)
  first, second = split(x, 2, -1); first * second
  flip(x, 2)
  flip(x * 2, (0, -1))
  flip(x)
  roll(x, 2, 1)
  roll(x * 2, -7, 0)
  roll(x, 5)
  pad(x, 1)
  pad(x * 2, ((0, 0), (1, 0), (0, 2), (3, 1)), constant_values=-1.5)
  tril(x)
  triu(x, -1)
  windows(x, 3)
  windows(x * 2, 2, axis=2, stride=2, dilation=3)
  take(x, r, 1)
  take(x, r)
  take(v, k)
  take(x, -1, 2)
  take_along_axis(x, k, -1)
  take_along_axis(log_softmax(x), k[:, :1, :, :1], 3)
  take_along_axis(x[:1], k, -1)
  take_along_axis(x, argsort(g, 1), 1)
  put(x, o, y[:, :3], 1)
  put(x, o, 7, 1, where=o != 1)
  put_along_axis(x, k[..., :1], y[..., :1], -1)
  put_along_axis(x, where(m, k, 999)[..., :1], s, -1, where=m[..., :1])
  index_add(x, r, y[:, :1], 1)
  index_add(x, r * 100, 2.5, 1, where=r == 0)
  scatter_add(x, k, y, -1)
  scatter_add(x, k, y, -1, where=m)
  pack(x, "chw4")
  unpack(pack(x * 2, "chw4"), "chw4", x.shape)
  with_layout(x, "row")
  x + full((2, 1, 1, 1, 1), 1.5) + zeros(1) + ones(()) + ones_like(x)
  x * (len(x.shape) + ndim(x) + x.ndim + sum(shape(x)) + (x.size > 9))
  zeros(broadcast_shapes(x.shape, (3, 1, 1, 1, 1))) + x
  transpose(x, range(x.ndim - 1, -1, -1))
  x * (lowest(s8) + highest(u8)) / highest(f16)
  x[1]
  x[-1, 2, -3, 0]
  x[:, 1:-1]
  x[..., ::2]
  x[::-1, -2:0:-2]
  x[:, 100:, -100:100]
  (x * 2)[:, 3:1:-1, 1::3, -1]
  x[None, ..., None, 1]
  x[...]
  x[:, r]
  x[:, r, r % 2]
  x[0, :, r % 3]
  x[r % 2, :, None, o[:, None]]
  (x * 2)[..., 1:, r % 5]
  v[k]
  v[k[..., 0], None]
  x = x * 2; x[0] = 1; x
  x[..., ::-2] = y[..., 1::2]; x
  x[:, o] = v; x
  x[:, o, o] = s; x[:, 1:] += y[:, :-1]; x
  x[:, 2:2] = 1; x
  x[...] = j; x
  t = x; t -= y; t *= 2; t / p
  x if 1 < 2 <= 2 and not None else y
  y if x is None or x is not x or 3 not in (1, 2, 3) or 4 in (1,) or "a" != "a" else x
  x * (7 // -2 + 7 % -2 + 2**5 + (1 << 3) + (-9 >> 1) + (6 & 3) + (6 | 3) + (6 ^ 3) + ~4 + 7 / 2 + 2**-1)
  x * (7.5 // 2 + -7.5 % 2 + max(1, 2, 3) + min((4, 2)) + prod((2, 3)) + cumsum((1, 2))[-1])
  x.reshape((*x.shape[:2], 1) + (1,) * 2 + x.shape[2:])
  (x - mean(x, -1, keepdims=True)) * rsqrt(var(x, -1, keepdims=True) + 1e-5) * exp(v)
  x - mean(x * y, (0, 1, 2)) + sum(p) / p.size
  x.T * softmax(y, 0).T + max(x * p)
f32: |
  cast(x, f32)
  cast(x * y, f32).T
  i / j
  sqrt(j)
  mean(j, -1)
  2.0**-j
  cast(big, f32)
  i * 0.5
f16: |
  x.astype(f16)
  cast(i * 100, f16)
bool: |
  x < y
  x <= 0.5
  i > j
  n >= 0
  n == u
  big != big - 1
  big < big + 1
  m & (x > 0) | ~m ^ (j == 2)
  m & (True & True)
  isnan(e)
  isinf(e)
  isfinite(e)
  e != e
  any(x > 2, -1)
  all(j - 1, (1, 2), keepdims=True)
  any(m)
  cast(n, bool)
  tril(m, 1)
  max(m, 1)
s8: |
  cast(200 * cast(g, s32) - 9000, s8, saturate=True)
  cast(i, s8)
  cast(clip(rint(cast(x, f32) * 64), -128, 127), s8)
  maximum(n, 3)
  where(m, n, -1)
  sort(n, 2)
  pad(n, 1, constant_values=-3)
s32: |
  i + n * u - j
  i * i * i * i * i
  i // j
  i % -j
  (i & n) ^ (u | j)
  (i << j) + (i >> j)
  ~i + abs(n) - sign(i)
  j**2 + j**7 + j**0
  sum(m, -1)
  sum(n, (0, 1))
  prod(j, 2)
  cumsum(u, 2)
  cumprod(j[..., :6], -1)
  min(i, -1)
  n @ u.mT
  scatter_add(i, k, j, -1)
  cast(x * 4, s32)
  cast(big, s32)
  array(((1, 2), (3, -4)))
  full((2, 3), 7)
s64: |
  argtopk(g, 3, like=returned(0))
  argtopk(g, 2, 1)
  big + 1
  big * 3 - i
  big // j
  big % 1000003
  (big >> 5) ^ (big << 3)
  -big
  abs(big)
  sum(big, 1)
  cumsum(big, -1)
  max(big, 2)
  minimum(big, 2**60 + 1)
  sort(big)
  where(x > 0, big, 2**62 + 1)
  concatenate((big, i), 2)
  where(g * 2 > 99, big >> 20, i) - argmax(g)
  take_along_axis(big, k, -1)
  big[:, r]
  big[:, 0] = big[:, 1] + 1; big
  index_add(big, r, 1, 1)
  big @ j.mT
  argmax(g)
  argmax(g, 1)
  argmin(g, -1, keepdims=True)
  argsort(g, 2)
  arange(x.size)
  arange(3, -20, -4)
  arange(2**60 + 1, 2**60 + 9, 3)
  arange(5, 2)
pytorch: |
  conv(x, f)
  conv(x, f, f[:, 0, 0, 0], stride=(2, 1), padding=(1, 2))
  conv(x * 2, f[:, ::2], dilation=(1, 2), padding=2, groups=2)
  conv(x[:, :, 0], f[:, :1, 0], stride=3, groups=x.shape[1])
  conv(x[:, None], f[:3, None, :2], stride=2, padding=1)
  conv_transpose(x, f)
  conv_transpose(x, f, f[0, :, 0, 0], stride=(2, 3), padding=(1, 4), output_padding=(1, 0))
  conv_transpose(x, f[:, :3], stride=2, dilation=3, output_padding=2, groups=2)
  conv_transpose(x[:, :, 0], f[:, :, 0], stride=4, padding=3)
  conv_transpose(x[:, None], f[:1, :2, None], stride=2)
  max_pool(x, 2)
  max_pool(x * 2, 3, 2, 1)
  max_pool(x, (2, 3), (2, 1), dilation=2, padding=1)
  max_pool(x, 3, 2, 1, ceil_mode=True)
  max_pool(x, 2, 3, 1, ceil_mode=True)
  max_pool(x[:, :, :2, :2], 3, 2, ceil_mode=True)
  max_pool(x[:, None], 2, ceil_mode=True)
  avg_pool(x, 2)
  avg_pool(x[:, :, 0], 3, 1, 1)
  avg_pool(x, 3, 2, 1, count_include_pad=False)
  avg_pool(x, (3, 4), 2, 1, ceil_mode=True)
  avg_pool(x, 4, 3, 1, ceil_mode=True, count_include_pad=False)
  avg_pool(x[:, None], (2, 2, 3))
