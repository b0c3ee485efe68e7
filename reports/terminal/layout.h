// Colour, indentation and tables. Each function takes raw text and gives terminal-safe text.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "reports/terminal.h"

namespace conform::terminal {

enum class Tone { plain, strong, faint, good, bad, warning };

// With its newlines spelt out.
std::string one_line(std::string_view text);

// Text on one line, in colour if the style has it.
std::string paint(std::string_view text, Tone tone, TerminalStyle style);

// Every line of `text` indented and ended, so that none can pass for a line of the report's own.
std::string indented(std::string_view text, size_t indent);

// The first line of `text`, cut to `columns` with "..." where anything is left out.
std::string abridged(std::string_view text, size_t columns);

struct Cell {
  std::string text;
  Tone tone = Tone::plain;
};

struct Column {
  std::string heading;
  bool numeric = false;  // Aligned to the right.
};

struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;  // Each has a cell for each column.
};

std::string render_table(const Table& table, size_t indent, TerminalStyle style);

// "FAIL", "INCONCLUSIVE" or the like, for a result with this status that needs attention.
std::string status_word(Status status, TerminalStyle style);

}  // namespace conform::terminal
