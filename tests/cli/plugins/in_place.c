/* `add` of two vectors, in f32 or f64, and `append`, which writes x into a cache at `slots` and also returns
 * twice x. The option ask=yes lists the additions, and fault=gap writes between the output's elements. */
#include <conform/backend.h>

static int writes_gap;

static void* at(const ConformTensor* tensor, int64_t i) {
  return (char*)conform_data(tensor) + i * tensor->dl.strides[0] * (tensor->dl.dtype.bits / 8);
}

static ConformStatus add(const ConformNode* node, const ConformTensor* const* inputs,
                         const ConformHost* host) {
  const ConformTensor* a = conform_input(node, inputs, "a");
  const ConformTensor* b = conform_input(node, inputs, "b");
  const ConformTensor* y = host->output(host, 0, a->dl.dtype, 1, a->dl.shape, "row", 0);
  if (!y) return CONFORM_FAILED;
  if (node->num_in_place > 0) {
    const ConformInPlace* pair = node->in_place[0];
    if (y != inputs[pair->input] || pair->output != 0 || pair->is_update) return CONFORM_FAILED;
    host->note(host, node->input_names[pair->input]);
  }
  for (int64_t i = 0; i < a->dl.shape[0]; ++i) {
    if (a->dl.dtype.code == kDLFloat && a->dl.dtype.bits == 64) {
      *(double*)at(y, i) = *(double*)at(a, i) + *(double*)at(b, i);
    } else {
      *(float*)at(y, i) = *(float*)at(a, i) + *(float*)at(b, i);
    }
  }
  if (writes_gap) ((float*)conform_data(y))[1] = 0;
  return CONFORM_DONE;
}

static ConformStatus append(const ConformNode* node, const ConformTensor* const* inputs,
                            const ConformHost* host) {
  if (node->num_in_place != 1 || node->in_place[0]->output != 1 || !node->in_place[0]->is_update)
    return CONFORM_FAILED;
  const ConformTensor* cache = inputs[node->in_place[0]->input];
  const ConformTensor* x = conform_input(node, inputs, "x");
  const ConformTensor* slots = conform_input(node, inputs, "slots");
  if (x->dl.shape[0] != slots->dl.shape[0]) return CONFORM_INVALID;
  const ConformTensor* y = host->output(host, 0, x->dl.dtype, 1, x->dl.shape, "row", 0);
  if (!y) return CONFORM_FAILED;
  for (int64_t i = 0; i < x->dl.shape[0]; ++i) {
    *(float*)at(y, i) = 2 * *(float*)at(x, i);
    *(float*)at(cache, *(int64_t*)at(slots, i)) = *(float*)at(x, i);
  }
  return CONFORM_DONE;
}

static ConformStatus run_op(void* self, const ConformNode* node, const ConformTensor* const* inputs,
                            const ConformHost* host) {
  (void)self;
  if (strcmp(node->op, "add") == 0) return add(node, inputs, host);
  return strcmp(node->op, "append") == 0 ? append(node, inputs, host) : CONFORM_UNSUPPORTED;
}

uint32_t conform_abi_version(void) { return CONFORM_ABI_VERSION; }

ConformStatus conform_open(const ConformSetup* setup, ConformBackend* backend) {
  static const char* const kDtypes[] = {"a dtype of the future", "f64", NULL};
  static const char* const kInPlace[] = {"add", NULL};
  writes_gap = setup->option(setup, "fault") != NULL;
  if (setup->option(setup, "ask")) {
    backend->dtypes = kDtypes;
    backend->in_place = kInPlace;
  }
  backend->name = "in_place";
  backend->run_op = run_op;
  return CONFORM_DONE;
}
