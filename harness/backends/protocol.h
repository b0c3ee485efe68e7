// The messages between conform and a worker. Tensors travel through the arena, and no message holds an
// expected value.
//
// conform sends Setup and the worker answers Capabilities. Then each Call gets one Answer, until the socket
// closes.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "harness/backends/loaded_files.h"
#include "harness/memory/allocation.h"
#include "references/formula/attributes.h"
#include "references/tensor/layout.h"

namespace conform {

// The descriptors that a worker starts with.
inline constexpr int kWorkerSocket = 3;
inline constexpr int kWorkerArena = 4;

// As ConformStatus.
enum class Reply : uint8_t { done, invalid, unsupported, failed };

struct Setup {
  std::map<std::string, std::string> options;
};

struct Capabilities {
  Reply reply = Reply::failed;
  std::string message;
  std::string name;
  std::string version;
  std::string device;
  std::string driver;
  std::vector<std::string> fusions;
  bool exact_plan = false;
  bool takes_operators = false;
  bool takes_graphs = false;
  // The additions that it asks for, as in ConformBackend.
  std::vector<std::string> operators;
  std::vector<std::string> keywords;
  std::vector<std::string> dtypes;
  std::vector<std::string> in_place;
  std::vector<LoadedFile> loaded;
};

struct PlacedTensor {
  TensorDesc desc;
  int64_t offset = 0;    // In elements.
  int64_t position = 0;  // Of its allocation in the arena. Inputs at one position share theirs.
};

struct CallAttr {
  std::string name;
  AttrValue value;
  bool is_default = false;
};

// Positions in a node, or in a call's outputs and inputs.
struct CallInPlace {
  uint64_t output = 0;
  uint64_t input = 0;
  bool is_update = false;  // Set only in a node.
};

struct CallNode {
  std::string name;
  std::string op;
  std::vector<std::string> input_names;
  std::vector<int32_t> inputs;  // -1 for an absent one.
  std::vector<int32_t> outputs;
  std::vector<CallAttr> attrs;
  bool takes_list = false;
  std::vector<CallInPlace> in_place;
};

struct Call {
  bool as_graph = false;  // Otherwise there is one node, with no outputs named.
  std::vector<std::string> value_names;
  std::vector<PlacedTensor> inputs;
  std::vector<CallNode> nodes;
  std::vector<int32_t> outputs;
  std::vector<CallInPlace> in_place;

  int64_t free_position = 0;  // Where the worker may start to allocate.
  int64_t guard_bytes = 0;
  Poison output_poison = Poison::output;
  bool has_output_fill = false;  // Then outputs start as `output_fill`, and not as poison.
  uint32_t output_fill = 0;
  uint32_t scratch_pattern = 0;
  // From `free_position` to here the arena holds `ready_pattern` already.
  int64_t ready_until = 0;
  uint32_t ready_pattern = 0;
  int64_t output_limit = 0;  // In bytes, over all outputs. Likewise the next.
  int64_t scratch_limit = 0;

  [[nodiscard]] uint32_t output_pattern(DType dtype) const {
    return has_output_fill ? output_fill : poison_pattern(output_poison, dtype);
  }
};

struct PlacedOutput {
  uint64_t index = 0;
  PlacedTensor tensor;
};

struct PlacedScratch {
  uint64_t node = 0;
  int64_t bytes = 0;
  int64_t position = 0;
};

// A Python backend returned a tensor that overlaps an input or an earlier output.
struct Overlap {
  uint64_t output = 0;
  bool is_with_input = false;
  uint64_t other = 0;  // Its position among the call's inputs or outputs.
};

// Why the worker turned down one of the backend's requests.
enum class Denial : uint8_t { none, output, misuse, device_full };

// What a worker knows of its device after a failed call.
enum class Health : uint8_t { lost, unproven, working };

struct Answer {
  Reply reply = Reply::failed;
  std::string message;
  std::string note;
  double seconds = 0;                 // In the backend's own code.
  std::vector<PlacedOutput> outputs;  // Without those in place.
  std::vector<PlacedScratch> scratch;
  std::vector<uint64_t> launched;
  std::vector<Overlap> overlaps;
  int64_t free_position = 0;
  Denial denial = Denial::none;
  std::string denial_message;
  Health health = Health::lost;
  std::vector<LoadedFile> loaded;  // Since the last message.
};

// A frame is its payload's length in four bytes, and the payload.
inline constexpr size_t kFrameHeaderBytes = 4;
size_t payload_bytes(std::string_view header);

template <class Message>
std::string encode_frame(const Message& message);
// Throws std::runtime_error if the payload is not such a message.
template <class Message>
Message decode_payload(std::string_view payload);

}  // namespace conform
