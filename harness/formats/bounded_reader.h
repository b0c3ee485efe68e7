// Reads parts of a tensor's file. It knows the file's length, so that nothing is allocated on a header's word
// alone.
#pragma once

#include <cstdint>
#include <istream>
#include <string_view>

#include "harness/formats/array.h"
#include "references/tensor/errors.h"

namespace conform {

inline constexpr int64_t kMostArrayBytes = int64_t{64} << 30;
inline constexpr size_t kMostArrayAxes = 64;  // NumPy's own limit.

// Throws ArrayError.
class BoundedReader {
 public:
  BoundedReader(std::istream& stream, int64_t bytes) : stream_(stream), left_(bytes) {}

  [[nodiscard]] int64_t left() const { return left_; }

  // Precondition: bytes <= left().
  void skip(int64_t bytes) {
    stream_.seekg(bytes, std::ios::cur);
    left_ -= bytes;
  }

  template <class Buffer>
  Buffer take(int64_t bytes, std::string_view what, int64_t most = int64_t{1} << 20) {
    require<ArrayError>(bytes <= left_, "it is truncated: {} takes {} bytes, and {} are left", what, bytes,
                        left_);
    require<ArrayError>(bytes <= most, "{} takes {} bytes, past the limit of {}", what, bytes, most);
    Buffer buffer;
    buffer.resize(static_cast<size_t>(bytes));
    stream_.read(reinterpret_cast<char*>(buffer.data()), bytes);
    require<ArrayError>(stream_.good(), "cannot read {}", what);
    left_ -= bytes;
    return buffer;
  }

 private:
  std::istream& stream_;
  int64_t left_;
};

}  // namespace conform
