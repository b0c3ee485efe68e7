// Both ends are one build on one machine, so a payload is the bytes of its members in order. A list starts
// with its length. Going through a JSON tree would take a quarter of a tiny case's time.
#include "harness/backends/protocol.h"

#include <cstring>
#include <stdexcept>
#include <tuple>
#include <variant>

namespace conform {
namespace {

using Option = std::pair<std::string, std::string>;

auto members(std::monostate& /*x*/) { return std::tie(); }
auto members(Option& x) { return std::tie(x.first, x.second); }
auto members(Setup& x) { return std::tie(x.options); }
auto members(LoadedFile& x) { return std::tie(x.path, x.name); }
auto members(Capabilities& x) {
  return std::tie(x.reply, x.message, x.name, x.version, x.device, x.driver, x.fusions, x.exact_plan,
                  x.takes_operators, x.takes_graphs, x.operators, x.keywords, x.dtypes, x.in_place, x.loaded);
}
auto members(TensorDesc& x) { return std::tie(x.dtype, x.shape, x.layout, x.ld, x.strides); }
auto members(PlacedTensor& x) { return std::tie(x.desc, x.offset, x.position); }
auto members(CallAttr& x) { return std::tie(x.name, x.value, x.is_default); }
auto members(CallInPlace& x) { return std::tie(x.output, x.input, x.is_update); }
auto members(CallNode& x) {
  return std::tie(x.name, x.op, x.input_names, x.inputs, x.outputs, x.attrs, x.takes_list, x.in_place);
}
auto members(Call& x) {
  return std::tie(x.as_graph, x.value_names, x.inputs, x.nodes, x.outputs, x.in_place, x.free_position,
                  x.guard_bytes, x.output_poison, x.has_output_fill, x.output_fill, x.scratch_pattern,
                  x.ready_until, x.ready_pattern, x.output_limit, x.scratch_limit);
}
auto members(PlacedOutput& x) { return std::tie(x.index, x.tensor); }
auto members(PlacedScratch& x) { return std::tie(x.node, x.bytes, x.position); }
auto members(Overlap& x) { return std::tie(x.output, x.is_with_input, x.other); }
auto members(Answer& x) {
  return std::tie(x.reply, x.message, x.note, x.seconds, x.outputs, x.scratch, x.launched, x.overlaps,
                  x.free_position, x.denial, x.denial_message, x.health, x.loaded);
}

template <class T>
concept Struct = requires(T& x) { members(x); };

template <class T>
void pack(const T& value, std::string& out) {
  if constexpr (Struct<T>) {
    // `members` serves both directions, and nothing is written here.
    std::apply([&](const auto&... member) { (pack(member, out), ...); }, members(const_cast<T&>(value)));
  } else if constexpr (std::is_same_v<T, AttrValue>) {
    pack(value.index(), out);
    std::visit([&](const auto& held) { pack(held, out); }, value);
  } else if constexpr (std::is_same_v<T, decltype(Setup::options)>) {
    pack(std::vector<Option>(value.begin(), value.end()), out);
  } else if constexpr (std::is_scalar_v<T>) {
    out.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else {
    pack(value.size(), out);
    for (const auto& item : value) pack(item, out);
  }
}

// A backend can write anything to its worker's socket, so nothing in a payload is trusted.
class Unpacker {
 public:
  explicit Unpacker(std::string_view payload) : rest_(payload) {}

  template <class T>
  T whole() {
    T value = next<T>();
    expect(rest_.empty());
    return value;
  }

 private:
  static void expect(bool condition) {
    if (!condition) throw std::runtime_error("the message is malformed");
  }

  template <class T>
  T next() {
    T value{};
    if constexpr (Struct<T>) {
      std::apply([&]<class... Member>(Member&... member) { ((member = next<Member>()), ...); },
                 members(value));
    } else if constexpr (std::is_same_v<T, AttrValue>) {
      value = alternative(next<size_t>());
    } else if constexpr (std::is_same_v<T, decltype(Setup::options)>) {
      for (Option& option : next<std::vector<Option>>()) value.insert(std::move(option));
    } else if constexpr (std::is_same_v<T, bool>) {
      value = next<uint8_t>() != 0;
    } else if constexpr (std::is_scalar_v<T>) {
      expect(rest_.size() >= sizeof value);
      rest_.copy(reinterpret_cast<char*>(&value), sizeof value);
      rest_.remove_prefix(sizeof value);
    } else {
      for (auto left = next<size_t>(); left > 0; --left) value.push_back(next<typename T::value_type>());
    }
    return value;
  }

  template <size_t kIndex = 0>
  AttrValue alternative(size_t index) {
    if constexpr (kIndex + 1 < std::variant_size_v<AttrValue>) {
      if (index > kIndex) return alternative<kIndex + 1>(index);
    }
    expect(index == kIndex);
    return next<std::variant_alternative_t<kIndex, AttrValue>>();
  }

  std::string_view rest_;
};

}  // namespace

size_t payload_bytes(std::string_view header) {
  uint32_t bytes = 0;
  std::memcpy(&bytes, header.data(), sizeof bytes);
  return bytes;
}

template <class Message>
std::string encode_frame(const Message& message) {
  std::string frame(kFrameHeaderBytes, '\0');
  pack(message, frame);
  const auto bytes = static_cast<uint32_t>(frame.size() - kFrameHeaderBytes);
  std::memcpy(frame.data(), &bytes, sizeof bytes);
  return frame;
}

template <class Message>
Message decode_payload(std::string_view payload) {
  return Unpacker(payload).whole<Message>();
}

template std::string encode_frame(const Setup&);
template std::string encode_frame(const Capabilities&);
template std::string encode_frame(const Call&);
template std::string encode_frame(const Answer&);
template Setup decode_payload(std::string_view);
template Capabilities decode_payload(std::string_view);
template Call decode_payload(std::string_view);
template Answer decode_payload(std::string_view);

}  // namespace conform
