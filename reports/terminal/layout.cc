#include "reports/terminal/layout.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>

#include "reports/text.h"

namespace conform::terminal {
namespace {

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80; }

size_t columns_of(std::string_view safe_text) { return std::ranges::count_if(safe_text, starts_character); }

}  // namespace

std::string one_line(std::string_view text) {
  return boost::replace_all_copy(terminal_safe(text), "\n", "\\n");
}

std::string paint(std::string_view text, Tone tone, TerminalStyle style) {
  static constexpr std::array kCodeOfTone = {"", "\x1b[1m", "\x1b[2m", "\x1b[32m", "\x1b[1;31m", "\x1b[33m"};
  if (!style.color || tone == Tone::plain || text.empty()) return one_line(text);
  return kCodeOfTone.at(static_cast<size_t>(tone)) + one_line(text) + "\x1b[0m";
}

std::string indented(std::string_view text, size_t indent) {
  std::string block;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (!line.empty()) block += std::string(indent, ' ') + terminal_safe(line);
    block += '\n';
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return block;
}

std::string abridged(std::string_view text, size_t columns) {
  constexpr std::string_view kEllipsis = "...";
  const std::string_view first_line = text.substr(0, text.find('\n'));
  std::string line = terminal_safe(first_line);
  if (first_line.size() + 1 >= text.size() && columns_of(line) <= columns) return line;

  size_t end = 0;
  for (size_t used = kEllipsis.size(); end < line.size(); ++end) {
    if (starts_character(line[end]) && ++used > columns) break;
  }
  line.resize(end);
  return line.append(kEllipsis.substr(0, columns));
}

std::string render_table(const Table& table, size_t indent, TerminalStyle style) {
  std::vector<std::vector<Cell>> rows(1);
  for (const Column& column : table.columns) rows.front().push_back({column.heading, Tone::faint});
  rows.insert(rows.end(), table.rows.begin(), table.rows.end());

  const auto width_of = [](const Cell& cell) { return columns_of(one_line(cell.text)); };
  std::vector<size_t> widths(table.columns.size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], width_of(row.at(i)));
  }

  std::string text;
  for (const auto& row : rows) {
    text.append(indent, ' ');
    for (size_t i = 0; i < widths.size(); ++i) {
      const size_t padding = widths[i] - width_of(row[i]);
      const size_t before = table.columns[i].numeric ? padding : 0;
      text.append(before, ' ')
          .append(paint(row[i].text, row[i].tone, style))
          .append(padding - before + 2, ' ');
    }
    text.resize(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string status_word(Status status, TerminalStyle style) {
  if (status == Status::inconclusive) return paint("INCONCLUSIVE", Tone::warning, style);
  if (status == Status::unsupported) return paint("NO LONGER SUPPORTED", Tone::bad, style);
  return paint(status == Status::xpass ? "UNEXPECTED PASS" : "FAIL", Tone::bad, style);
}

}  // namespace conform::terminal
