#pragma once

#include "device_impls/audit/core/family.h"

namespace conform::audit::packing {

// pack, unpack and reorder.
struct Packing : Problem {
  std::string_view op;
  Tensor x;
  Tensor packed;  // The logical tensor in the layout, with no memory.

  [[nodiscard]] int64_t rows() const { return packed.shape[0]; }
  [[nodiscard]] int64_t columns() const { return packed.shape[1]; }
};

struct Steps {
  void (*adjust)(Packing&) = kAsGiven;
  // Where each logical element lies in the buffer.
  Offsets (*places)(const Packing&) = [](auto& p) { return offsets_of(p.packed); };
  // What pack's buffer starts as.
  Bits (*padding)(const Packing&) = [](auto& p) { return Bits(p.output().count()); };
  void (*write)(const Packing&, Bits&) = kStoreAll;
};

inline Packing read(Call& call) {
  Packing p{{}, call.op(), call.in_own_layout(0)};
  const Shape shape = p.op == "unpack" ? call.integers("shape") : p.x.shape;
  for (const int64_t extent : shape) call.reject_if(extent < 0, "a_negative_extent");
  p.packed = describe(p.x.dtype, shape, call.word("layout"));
  const Shape buffer = {storage_count(p.packed)};
  call.reject_if(p.op == "unpack" && p.x.shape != buffer, "a_misshapen_buffer");
  p.outputs = {p.op == "reorder" ? p.packed : describe(p.x.dtype, p.op == "pack" ? buffer : shape)};
  return p;
}

inline void compute(const Packing& p, const Steps& steps) {
  const Bits x = load_bits(p.x);
  Bits y = x;
  if (p.op != "reorder") {
    const Offsets places = steps.places(p);
    y = p.op == "pack" ? steps.padding(p) : Bits(places.size());
    for (size_t i = 0; i < places.size(); ++i) {
      if (p.op == "pack") y.at(places[i]) = x[i];
      if (p.op == "unpack") y[i] = x.at(places[i]);
    }
  }
  steps.write(p, y);
}

}  // namespace conform::audit::packing
