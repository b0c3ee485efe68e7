/* A plugin as version 0.1.0 allowed it to be: it knows each node's exact form, and no other operator, dtype
 * or aliasing, so it aborts at anything else. */
#include <conform/backend.h>
#include <stdlib.h>

static ConformStatus run_op(void* self, const ConformNode* node, const ConformTensor* const* inputs,
                            const ConformHost* host) {
  (void)self;
  if (strcmp(node->op, "add") != 0 || node->num_inputs != 2 || node->num_attrs != 0) abort();
  const DLTensor* a = &inputs[0]->dl;
  if (a->dtype.bits != 32) abort();
  const ConformTensor* y = host->output(host, 0, a->dtype, 1, a->shape, "row", 0);
  if (!y) return CONFORM_FAILED;
  if (y == inputs[0] || y == inputs[1]) abort();
  for (int64_t i = 0; i < a->shape[0]; ++i)
    ((float*)conform_data(y))[i] =
        ((float*)conform_data(inputs[0]))[i] + ((float*)conform_data(inputs[1]))[i];
  return CONFORM_DONE;
}

uint32_t conform_abi_version(void) { return CONFORM_ABI_VERSION; }

ConformStatus conform_open(const ConformSetup* setup, ConformBackend* backend) {
  (void)setup;
  *backend = (ConformBackend){.name = "released", .run_op = run_op};
  return CONFORM_DONE;
}
