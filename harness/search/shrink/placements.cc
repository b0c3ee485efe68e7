#include "harness/search/shrink/edit.h"
#include "harness/search/shrink/passes.h"

namespace conform {
namespace {

void shrink_placement(Search& search, size_t input) {
  const auto spec = [&]() -> const TensorSpec& { return search.best().inputs[input]; };
  const auto attempt = [&](const TensorDesc& desc) {
    return search.attempt_edit([&](Case& problem) { problem.inputs[input].desc = desc; });
  };
  lower(
      0, [&] { return spec().offset; },
      [&](int64_t offset) {
        return search.attempt_edit([&](Case& problem) { problem.inputs[input].offset = offset; });
      });

  const TensorDesc desc = spec().desc;
  if (desc == make_desc(desc.dtype, desc.shape) || attempt(make_desc(desc.dtype, desc.shape))) return;
  if (desc.layout != Layout::strided) {
    lower(
        make_desc(desc.dtype, desc.shape, desc.layout).ld, [&] { return spec().desc.ld; },
        [&](int64_t ld) { return attempt(make_desc(desc.dtype, desc.shape, desc.layout, ld)); });
    return;
  }
  Shape gaps = gaps_of(desc).value_or(Shape{});
  for (int64_t& gap : gaps) {
    lower(
        0, [&] { return gap; },
        [&](int64_t smaller) {
          const int64_t before = std::exchange(gap, smaller);
          const bool fails = attempt(with_gaps(desc, desc.shape, gaps));
          if (!fails) gap = before;
          return fails;
        });
  }
}

}  // namespace

void shrink_placements(Search& search) {
  const auto count = [&] { return search.best().inputs.size(); };
  for_each_range(count, [&](size_t begin, size_t end) {
    search.attempt_edit([&](Case& problem) {
      for (TensorSpec& input : std::span(problem.inputs).subspan(begin, end - begin)) input.storage.clear();
    });
    search.attempt_edit([&](Case& problem) {
      for (TensorSpec& input : std::span(problem.inputs).subspan(begin, end - begin)) {
        input.desc = make_desc(input.desc.dtype, input.desc.shape);
        input.offset = 0;
      }
    });
  });
  for (size_t input = 0; input < count(); ++input) shrink_placement(search, input);
}

}  // namespace conform
