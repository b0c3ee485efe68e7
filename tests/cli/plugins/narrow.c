/* `cast` of a matrix from f4e2m1 to f8e4m3, and back for the values that f4e2m1 has. With the option
 * fault=yes it writes one byte too many. */
#include <conform/backend.h>

static const uint8_t kMagnitudes[8] = {0x00, 0x30, 0x38, 0x3c, 0x40, 0x44, 0x48, 0x4c};
static int overruns;

static uint8_t widened(unsigned code) { return (uint8_t)((code & 8U) << 4U | kMagnitudes[code & 7U]); }

static unsigned narrowed(uint8_t bits) {
  unsigned code = 0;
  while (code < 15 && widened(code) != bits) ++code;
  return code;
}

static ConformStatus run_op(void* self, const ConformNode* node, const ConformTensor* const* inputs,
                            const ConformHost* host) {
  (void)self;
  const ConformTensor* x = conform_input(node, inputs, "x");
  const int widens = x->dl.dtype.code == CONFORM_DL_F4E2M1 && x->dl.dtype.bits == 4;
  const DLDataType f8 = {CONFORM_DL_F8E4M3, 8, 1};
  const DLDataType f4 = {CONFORM_DL_F4E2M1, 4, 1};
  const ConformTensor* y = host->output(host, 0, widens ? f8 : f4, 2, x->dl.shape, "row", x->dl.shape[1] + 2);
  if (!y) return CONFORM_FAILED;
  const uint8_t* from = conform_data(x);
  uint8_t* to = conform_data(y);
  for (int64_t row = 0; row < x->dl.shape[0]; ++row) {
    for (int64_t column = 0; column < x->dl.shape[1] + (overruns ? 2 : 0); column += 2) {
      const int64_t in = row * x->dl.strides[0] + column;
      const int64_t out = row * y->dl.strides[0] + column;
      if (widens) {
        to[out] = widened(from[in / 2] & 15U);
        to[out + 1] = widened(from[in / 2] / 16U);
      } else {
        to[out / 2] = (uint8_t)(narrowed(from[in]) | narrowed(from[in + 1]) << 4U);
      }
    }
  }
  return CONFORM_DONE;
}

uint32_t conform_abi_version(void) { return CONFORM_ABI_VERSION; }

ConformStatus conform_open(const ConformSetup* setup, ConformBackend* backend) {
  static const char* const kOperators[] = {"cast", NULL};
  static const char* const kDtypes[] = {"f4e2m1", "f8e4m3", NULL};
  overruns = setup->option(setup, "fault") != NULL;
  backend->name = "narrow";
  backend->run_op = run_op;
  backend->operators = kOperators;
  backend->dtypes = kDtypes;
  return CONFORM_DONE;
}
