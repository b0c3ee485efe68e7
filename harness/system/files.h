// Reading and writing whole files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace conform {

// Notes the file as an input. Throws InputError.
std::string read_file(const std::filesystem::path& path, int64_t most_bytes);

// As much of the file's start as can be read. It does not become an input.
std::string read_start(const std::filesystem::path& path, size_t bytes);

// Keeps write_file from a file that the command reads by other means than read_file, under any of its names.
// A file that the command itself wrote is no input.
void note_input(const std::filesystem::path& path);
// For a file that was read only to be updated.
void forget_input(const std::filesystem::path& path);
bool is_input(const std::filesystem::path& path);
// Throws InputError.
void require_not_input(const std::filesystem::path& path);

// Makes the folders above `path`, and throws InputError if write_file could not write there. If it is the
// standard output, what is printed from now on goes to stderr.
void require_writable(const std::filesystem::path& path);

// Throws InputError if two of these are one file.
void require_distinct(const std::vector<std::string>& paths);

// Replaces a file atomically, or appends to a stream: see Destination. Throws InputError for an input of the
// command, or std::system_error.
void write_file(const std::filesystem::path& path, std::string_view content);

}  // namespace conform
