#include "harness/backends/protocol.h"

#include <gtest/gtest.h>

#include <stdexcept>

namespace conform {
namespace {

template <class Message>
std::string payload_of(const Message& message) {
  const std::string frame = encode_frame(message);
  EXPECT_EQ(payload_bytes(frame), frame.size() - kFrameHeaderBytes);
  return frame.substr(kFrameHeaderBytes);
}

TEST(Protocol, CarriesEveryKindOfAttribute) {
  const std::vector<AttrValue> values = {{},      int64_t{-3}, 2.0, true, std::string("a\0\xff", 3),
                                         Shape{}, Shape{4, 5}};
  Call call{
      .as_graph = true, .inputs = {{make_desc(DType::s8, {3, 40}, Layout::col32), 7, 256}}, .nodes = {{}}};
  for (const AttrValue& value : values) call.nodes[0].attrs.push_back({"name", value});
  const auto received = decode_payload<Call>(payload_of(call));
  EXPECT_TRUE(received.as_graph);
  EXPECT_TRUE(received.inputs.at(0).desc == call.inputs[0].desc);
  for (size_t i = 0; i < values.size(); ++i)
    EXPECT_TRUE(received.nodes.at(0).attrs.at(i).value == values[i]) << i;
}

TEST(Protocol, RefusesAPayloadThatIsCutOrTooLongOrClaimsTooMuch) {
  const std::string payload = payload_of(Answer{.message = "text", .launched = {1, 2}});
  EXPECT_EQ(decode_payload<Answer>(payload).message, "text");
  for (size_t length = 0; length < payload.size(); ++length)
    EXPECT_THROW(decode_payload<Answer>(payload.substr(0, length)), std::runtime_error) << length;
  EXPECT_THROW(decode_payload<Answer>(payload + "x"), std::runtime_error);
  EXPECT_THROW(decode_payload<Answer>(std::string(100, '\xff')), std::runtime_error);
}

}  // namespace
}  // namespace conform
