#include <gmock/gmock.h>

#include <fmt/format.h>

#include "harness/formats/encoding.h"
#include "harness/formats/yaml_scalars.h"
#include "harness/formats/yaml_tree.h"
#include "harness/system/errors.h"

namespace conform {
namespace {

using testing::StartsWith;

std::string flow_text(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::null) return "~";
  if (node.kind == YamlNode::Kind::scalar) return node.text;
  std::string text;
  for (size_t i = 0; i < node.items.size(); ++i)
    text += (i == 0 ? "" : ", ") + (node.keys.empty() ? "" : node.keys[i]->text + ": ") +
            flow_text(*node.items[i]);
  return node.kind == YamlNode::Kind::map ? "{" + text + "}" : "[" + text + "]";
}

// The last document, or the error.
std::string reading_of(const std::string& text) {
  try {
    return flow_text(*parse_yaml(text, "f").back());
  } catch (const InputError& error) {
    return error.what();
  }
}

template <class Unit>
std::string bytes_of(std::basic_string_view<Unit> text, bool big_endian) {
  std::string bytes;
  for (const Unit unit : text) {
    for (size_t i = 0; i < sizeof unit; ++i)
      bytes += static_cast<char>(unit >> 8 * (big_endian ? sizeof unit - 1 - i : i));
  }
  return bytes;
}

TEST(Encoding, EachUnicodeFormGivesTheSameText) {
  constexpr std::u16string_view kUtf16 = u"\ufeffa: é€😀\r\nb\rc\n";
  constexpr std::u32string_view kUtf32 = U"\ufeffa: é€😀\r\nb\rc\n";
  for (const bool big_endian : {false, true}) {
    for (const size_t start : {0, 1}) {
      EXPECT_EQ(decode_text(bytes_of(kUtf16.substr(start), big_endian)), "a: é€😀\nb\nc\n");
      EXPECT_EQ(decode_text(bytes_of(kUtf32.substr(start), big_endian)), "a: é€😀\nb\nc\n");
    }
  }
  EXPECT_EQ(decode_text("\ufeffa: é€😀\r\n\ufeffb\x1a"), "a: é€😀\nb");
  EXPECT_EQ(decode_text(""), "");
}

TEST(Encoding, BytesThatAreNotUtf8AreWindows1252) {
  EXPECT_EQ(decode_text("\xb5s \x80 \x9f é \xe9"), "µs € Ÿ é é");
  EXPECT_EQ(decode_text("\xc0\xaf \xed\xa0\x80"), "À¯ í\u00a0€");  // An overlong form, and a surrogate.
}

TEST(Yaml, MergedKeysKeepTheirPlace) {
  EXPECT_EQ(reading_of("- &m {a: 1, b: 2}\n- {<<: *m, a: 3, c: 4}\n- {b: 5, <<: [{a: 6}, *m]}"),
            "[{a: 1, b: 2}, {a: 3, b: 2, c: 4}, {b: 5, a: 6}]");
}

TEST(Yaml, LayoutAndStandardTagsLeaveNoTrace) {
  EXPECT_EQ(reading_of("a: >\n  x\n  y\nb: |\n  z\n\nc: \"z\\n\"\nd: |\n  end"),
            "{a: x y, b: z, c: z\n, d: end}");
  EXPECT_EQ(reading_of("%YAML 1.2\n---\na: !!python/tuple [!!int '1']\nb:\t[2,\n\t3]\t# c\n...\n"),
            "{a: [1], b: [2, 3]}");
}

TEST(Yaml, MistakesGetTheirPlaceAndCause) {
  const std::vector<std::pair<std::string, std::string>> table = {
      {"a: 1\nb: \"x\nc: 2\n", "f:2:1: a quote that opens after this is never closed"},
      {"a: 1\nb: 'x\nc: 2\n\n  ", "f:2:1: a quote that opens after this is never closed"},
      {"a: [1, 2\nb: 3\nc: 4\n", "f:1:4: this is not valid YAML: this bracket is not closed"},
      {"a:\n\tb: 1\n", "f:2:1: this line is indented with a tab"},
      {"a:\n  b: 1\n\n  # c\n  \td: 2\n", "f:5:3: this line is indented with a tab"},
      {"a:\n  b: [1]\n\tc: 2\n", "f:3:1: this line is indented with a tab"},
      {"a:\n-\tb: 1\n", "f:2:2: this line is indented with a tab"},
      {bytes_of<char16_t>(u"\ufeffa:\r\n\tb: 1\r\n", false), "f:2:1: this line is indented with a tab"},
      {"a: [1,\n\t2]\nb: 1\nc: 2\nd: e: f\n", "f:5:5: this is not valid YAML"},
      {"a:\n\u00a0\u00a0b: 1\n", "f:2:1: this is a no-break space"},
      {"a:\u00a01\n# c\nb: 2\n", "f:1:3: this is a no-break space"},
      {"a: {b:\u00a01}\n", "f:1:5: this is a no-break space"},
      {"a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> other\n", "f:2:1: this line marks a merge conflict"},
      {"a: 1\nb: 2\n'a': 3\n", "f:3:1: the key 'a' is repeated; it is first on line 1"},
      {"a: !include b.yaml\n", "f:1:4: conform does not know the tag !include"},
      {"a: 1\nb\x04: 2\n", "f:2:2: YAML does not allow this control character"},
      {"abc: 1\n" + bytes_of<char16_t>(u"b: 2\n", false), "f:2:2: this is not text"},
      {bytes_of<char16_t>(u"a: 1", false) + "2", "f:1:5: this is not text"},
  };
  for (const auto& [text, message] : table) EXPECT_THAT(reading_of(text), StartsWith(message)) << text;
}

TEST(Yaml, NestingIsLimitedThroughAliasesAndNotInComments) {
  const auto nested = [](int levels, const std::string& inside) {
    return std::string(levels, '[') + inside + std::string(levels, ']');
  };
  EXPECT_EQ(reading_of(nested(63, "a")), nested(63, "a"));
  EXPECT_EQ(reading_of(nested(64, "a")), "f:1:65: this is nested past the limit of 64 levels");
  EXPECT_EQ(reading_of("- &a " + nested(40, "") + "\n- " + nested(40, "*a")),
            "f:2:43: this is nested past the limit of 64 levels");
  EXPECT_EQ(reading_of("a: 1 # " + std::string(20'000, '[') + "\nb: 2"), "{a: 1, b: 2}");
}

TEST(Yaml, TheLimitOnValuesCountsLongTextAndEveryDocument) {
  const auto doubled = [](const std::string& value, int times) {
    std::string text = "---\n- &0 " + value + "\n";
    for (int i = 1; i <= times; ++i) text += fmt::format("- &{} [*{}, *{}]\n", i, i - 1, i - 1);
    return text;
  };
  EXPECT_NO_THROW(parse_yaml(doubled("a", 22), "f"));
  EXPECT_THROW(parse_yaml(doubled("a", 22) + doubled("a", 22), "f"), InputError);
  EXPECT_THROW(parse_yaml(doubled(std::string(1000, 'a'), 22), "f"), InputError);
}

TEST(Scalars, NumbersAsPeopleWriteThem) {
  for (const char* text : {"1000", "+1000", "1_000", "1e3", "1E+3", "1000.0", "0x3E8", " 1000 ", "01000"})
    EXPECT_EQ(parse_integer(text), 1000) << text;
  for (const char* text : {"inf", ".inf", "+.Inf", "INF", "Infinity"})
    EXPECT_EQ(parse_real(text), INFINITY) << text;
  for (const char* text : {"", "1,000", "1 000", "0x-1", "--1", "1k", "1e999"})
    EXPECT_FALSE(parse_real(text)) << text;
}

}  // namespace
}  // namespace conform
