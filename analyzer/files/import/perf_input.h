// The bytes of a perf.data, wherever they are.
#pragma once

#include <string>
#include <vector>

#include "format/base/file.h"

namespace kreel::analyzer::perf_data {

// A regular file, or bytes that the caller keeps in memory.
class ByteSource {
 public:
  explicit ByteSource(ByteSpan bytes) : memory_(bytes), size_(bytes.size()) {}
  ByteSource(UniqueFd file, std::string name);

  uint64_t size() const { return size_; }
  // Returns the bytes read, fewer than asked only at the end.
  size_t read(uint64_t offset, std::span<uint8_t> into) const;
  // Throws FormatError unless all of them are there.
  Bytes read_exactly(uint64_t offset, uint64_t size) const;

 private:
  ByteSpan memory_;
  UniqueFd file_;
  std::string name_;
  uint64_t size_ = 0;
};

struct PerfInput {
  std::string name;  // for messages
  ByteSource main;
  std::vector<ByteSource> thread_files;  // of `perf record --threads`: records, and nothing else
};

// Whether `head` is the start of a perf.data, including the variants that kreel cannot read.
bool has_perf_magic(ByteSpan head);

// Opens a folder that `perf record` wrote with --threads or --kcore. Returns nullopt for anything else.
std::optional<PerfInput> open_perf_folder(const std::string& path);

}  // namespace kreel::analyzer::perf_data
