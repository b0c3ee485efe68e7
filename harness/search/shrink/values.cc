// No simpler value is 0, since zeros lead to problems on which correct libraries differ, such as 0/0.
#include <algorithm>
#include <cmath>

#include "harness/search/shrink/passes.h"
#include "harness/suite/inputs/generate.h"
#include "harness/suite/write_tensor.h"

namespace conform {
namespace {

bool is_same_fill(const TensorSpec& a, const TensorSpec& b) {
  return !a.literal && yaml_tensor(a, a.desc.dtype) == yaml_tensor(b, a.desc.dtype);
}

// Another fill could point outside what the tensor indexes, repeat, or fall. A shorter range cannot.
void shrink_indices(Search& search, size_t input) {
  const TensorSpec spec = search.best().inputs[input];
  const Fill& fill = spec.fill;
  if (spec.literal || fill.kind == Fill::Kind::offsets || fill.permutes_positions() ||
      fill.second - fill.first > 0x1p62)
    return;
  lower(
      1, [&] { return static_cast<int64_t>(search.best().inputs[input].fill.second - fill.first); },
      [&](int64_t length) {
        return search.attempt_edit([&](Case& problem) {
          problem.inputs[input].fill.second = fill.first + static_cast<Number>(length);
        });
      });
}

void shrink_fill(Search& search, size_t input, bool only_moves) {
  if (search.best().inputs[input].fill.is_for_indices()) return shrink_indices(search, input);
  const DType dtype = search.best().inputs[input].desc.dtype;
  for (const FillSpec& fill :
       {FillSpec("constant", {1}), only_moves ? "index" : FillSpec("exact", {3}), default_fill(dtype)}) {
    TensorSpec plainer = search.best().inputs[input];
    set_fill(plainer, fill);
    if (is_same_fill(search.best().inputs[input], plainer)) return;
    if (search.attempt_edit([&](Case& problem) { problem.inputs[input] = plainer; })) return;
  }
  for (size_t box = search.best().inputs[input].overwrites.size(); box-- > 0;) {
    search.attempt_edit([&](Case& problem) { erase_range(problem.inputs[input].overwrites, box, box + 1); });
  }
}

void pin(TensorSpec& input, uint64_t key) {
  const NewTensor tensor(input.desc);
  generate_elements(input, key, tensor.data);
  std::vector<std::byte> bytes(static_cast<size_t>(input.desc.count() * size_of(input.desc.dtype)));
  TensorReader(tensor.view).copy_bits(0, input.desc.count(), bytes.data());
  input.literal = std::make_shared<std::vector<std::byte>>(std::move(bytes));
  input.overwrites.clear();
}

void change_elements(TensorSpec& input, size_t begin, size_t end, double (*change)(double)) {
  const DType dtype = input.desc.dtype;
  std::vector<std::byte> bytes = *input.literal;
  for (size_t i = begin; i < end; ++i) {
    std::byte* element = &bytes[i * static_cast<size_t>(size_of(dtype))];
    store_scalar(dtype, change(load_scalar(dtype, element)), element);
  }
  input.literal = std::make_shared<std::vector<std::byte>>(std::move(bytes));
}

double one(double /*value*/) { return 1; }
double one_or_two(double value) { return value == 1 ? 1 : 2; }
double whole(double value) { return std::abs(value) < 1 ? std::copysign(1.0, value) : std::trunc(value); }

}  // namespace

void shrink_fills(Search& search) {
  const bool is_moved = std::ranges::all_of(
      search.best().graph.nodes, [&](const Node& node) { return only_moves(node, search.best().inference); });
  for (size_t input = 0; input < search.best().inputs.size(); ++input) shrink_fill(search, input, is_moved);
}

bool pin_values(Search& search, uint64_t seed, int64_t most_elements) {
  // Generating a tensor takes memory for its gaps too.
  constexpr int64_t kLongestSpan = int64_t{1} << 22;
  return search.attempt_edit([&](Case& problem) {
    for (TensorSpec& input : problem.inputs) {
      const int64_t count = input.desc.count();
      // Its own fill does not give the elements that a later input of its storage overwrites.
      if (!input.storage.empty()) continue;
      if (!input.literal && count > 0 && count <= most_elements && storage_count(input.desc) <= kLongestSpan)
        pin(input, stream_key(seed, problem.stream));
    }
  });
}

void shrink_literals(Search& search, int64_t most_elements) {
  for (size_t input = 0; input < search.best().inputs.size(); ++input) {
    const TensorSpec spec = search.best().inputs[input];
    // Positions read well as they are, indices must stay valid, and elements that share an address have to
    // stay equal.
    if (!spec.literal || spec.desc.count() > most_elements || spec.fill.kind == Fill::Kind::index ||
        spec.fill.is_for_indices() || may_overlap(spec.desc))
      continue;
    const auto count = static_cast<size_t>(spec.desc.count());
    const auto attempt = [&](size_t begin, size_t end, double (*change)(double)) {
      search.attempt_edit([&](Case& problem) { change_elements(problem.inputs[input], begin, end, change); });
    };
    for_each_range([&] { return count; }, [&](size_t begin, size_t end) { attempt(begin, end, one); });
    attempt(0, count, whole);
    if (spec.desc.dtype != DType::boolean) attempt(0, count, one_or_two);
  }
}

}  // namespace conform
