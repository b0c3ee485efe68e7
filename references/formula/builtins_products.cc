#include <algorithm>

#include "references/formula/builtins.h"
#include "references/primitives/arithmetic.h"
#include "references/primitives/convolution.h"
#include "references/primitives/matmul.h"
#include "references/primitives/moves.h"

namespace conform::formula {
namespace {

// A tensor with a letter for each axis.
struct Lettered {
  [[nodiscard]] bool has(char letter) const { return letters.find(letter) != std::string::npos; }
  [[nodiscard]] Shape extents(std::string_view some) const {
    Shape shape;
    for (const char letter : some) shape.push_back(tensor->shape[letters.find(letter)]);
    return shape;
  }
  [[nodiscard]] Tensor in_order(std::string_view order) const {
    Shape axes;
    for (const char letter : order) axes.push_back(static_cast<int64_t>(letters.find(letter)));
    return primitive::transpose(tensor, axes);
  }
  // Sums over the other letters.
  [[nodiscard]] Lettered with_only(std::string_view kept) const {
    primitive::Axes summed;
    std::string left;
    for (size_t axis = 0; axis < letters.size(); ++axis)
      kept.find(letters[axis]) == std::string::npos ? summed.push_back(axis) : left.push_back(letters[axis]);
    return {summed.empty() ? tensor : primitive::reshape(primitive::sum(tensor, summed), extents(left)),
            left};
  }

  Tensor tensor;
  std::string letters;
};

Lettered contracted(const Lettered& a, const Lettered& b, std::string_view kept) {
  std::string batch;
  std::string rows;
  std::string columns;
  std::string depth;
  for (const char letter : a.letters)
    (!b.has(letter) ? rows : kept.find(letter) == std::string::npos ? depth : batch) += letter;
  std::ranges::copy_if(b.letters, std::back_inserter(columns), [&](char letter) { return !a.has(letter); });
  require(a.extents(depth) == b.extents(depth), "the summed axes '{}' are {} and {}", depth,
          to_string(a.extents(depth)), to_string(b.extents(depth)));
  const auto matrices = [&](const Lettered& x, const std::string& first, const std::string& second) {
    Shape shape = x.extents(batch);
    shape.insert(shape.end(), {element_count(x.extents(first)), element_count(x.extents(second))});
    return primitive::reshape(x.in_order(batch + first + second), shape);
  };
  const Tensor product = primitive::matmul(matrices(a, rows, depth), matrices(b, depth, columns));
  Shape shape(product->shape.begin(), product->shape.end() - 2);
  for (const Shape& part : {a.extents(rows), b.extents(columns)})
    shape.insert(shape.end(), part.begin(), part.end());
  return {primitive::reshape(product, shape), batch + rows + columns};
}

Value einsum(const Call& call) {
  std::string text = call["subscripts"].text();
  std::erase(text, ' ');
  const size_t arrow = text.find("->");
  const size_t comma = text.find(',');
  const auto check = [&](bool is_fine) {
    require<OutsideContract>(
        is_fine, "einsum takes a letter for each axis, once in each term, as in 'bij,bjk->bik'; not '{}'",
        text);
  };
  check(arrow != std::string::npos && (call["b"].is_none() ? comma == std::string::npos : comma < arrow));
  const auto term = [&](size_t begin, size_t end) {
    std::string letters = text.substr(begin, end - begin);
    check(std::ranges::all_of(letters, [&](char c) {
      return std::isalpha(static_cast<unsigned char>(c)) != 0 && std::ranges::count(letters, c) == 1;
    }));
    return letters;
  };
  const auto operand = [&](std::string_view name, size_t begin, size_t end) {
    Lettered x{call[name].tensor(), term(begin, end)};
    require(x.letters.size() == x.tensor->rank(), "'{}' does not name the axes of {}", x.letters,
            to_string(x.tensor->shape));
    return x;
  };
  const std::string kept = term(arrow + 2, text.size());
  check(std::ranges::all_of(kept, [&](char letter) { return text.find(letter) < arrow; }));
  const Lettered a = operand("a", 0, std::min(comma, arrow));
  if (call["b"].is_none()) return a.with_only(kept).in_order(kept);
  const Lettered b = operand("b", comma + 1, arrow);
  return contracted(a.with_only(kept + b.letters), b.with_only(kept + a.letters), kept).in_order(kept);
}

primitive::Window window_of(const Call& call) {
  return {call[call["stride"].is_none() && call.arguments.contains("size") ? "size" : "stride"].integers(),
          call["padding"].integers(),
          call.arguments.contains("dilation") ? call["dilation"].integers() : Shape{1}};
}

Tensor with_bias(const Call& call, const Tensor& y) {
  if (call["bias"].is_none()) return y;
  const Tensor& bias = call["bias"].tensor();
  require(bias->shape == Shape{y->shape[1]}, "the bias is {}, not [{}]", to_string(bias->shape), y->shape[1]);
  Shape shape(y->rank() - 1, 1);
  shape[0] = y->shape[1];
  return primitive::add(y, primitive::reshape(bias, shape));
}

}  // namespace

std::vector<Builtin> product_builtins() {
  return {
      {"matmul(a, b)",
       [](const Call& call) { return primitive::matmul(call["a"].tensor(), call["b"].tensor()); }},
      {"gather_matmul(a, b, indices)",
       [](const Call& call) {
         return primitive::gather_matmul(call["a"].tensor(), call["b"].tensor(), call["indices"].tensor());
       }},
      {"einsum(subscripts, a, b=None)", einsum},
      {"conv(x, weight, bias=None, stride=1, padding=0, dilation=1, groups=1)",
       [](const Call& call) {
         return with_bias(call, primitive::convolve(call.x(), call["weight"].tensor(), window_of(call),
                                                    call["groups"].integer()));
       }},
      {"conv_transpose(x, weight, bias=None, stride=1, padding=0, output_padding=0, groups=1, dilation=1)",
       [](const Call& call) {
         return with_bias(call, primitive::convolve_transposed(
                                    call.x(), call["weight"].tensor(), window_of(call),
                                    call["output_padding"].integers(), call["groups"].integer()));
       }},
      {"max_pool(x, size, stride=None, padding=0, dilation=1, ceil_mode=False)",
       [](const Call& call) {
         return primitive::max_pool(call.x(), call["size"].integers(), window_of(call),
                                    call["ceil_mode"].truth());
       }},
      {"avg_pool(x, size, stride=None, padding=0, ceil_mode=False, count_include_pad=True)",
       [](const Call& call) {
         return primitive::average_pool(call.x(), call["size"].integers(), window_of(call),
                                        call["ceil_mode"].truth(), call["count_include_pad"].truth());
       }},
  };
}

}  // namespace conform::formula
