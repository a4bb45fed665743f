// Reads frames at given offsets in a file. Safe to use from several threads.
#pragma once

#include "format/base/file.h"
#include "format/file/read/frame_source.h"
#include "format/file/read/preamble.h"

namespace kreel {

class FrameFile {
 public:
  // Ignores whatever is appended to the file later. A small ring file is copied into memory at once.
  FrameFile(UniqueFd fd, std::string name);

  const std::string& name() const { return name_; }
  uint64_t size() const { return size_; }
  const Preamble& preamble() const { return preamble_; }

  // Returns nothing unless an intact header is at `offset` and the whole frame lies in the file.
  std::optional<FrameHeader> header_at(uint64_t offset) const;
  std::optional<Frame> frame_at(uint64_t offset) const;
  // Whether the header at `offset` has a valid checksum, but states a payload size above the limit.
  bool is_oversized(uint64_t offset) const;
  // The first offset from `offset` on that header_at accepts, or the file's size.
  uint64_t find_frame(uint64_t offset) const;

 private:
  void copy_ring();
  size_t read(std::span<uint8_t> into, uint64_t offset) const;

  UniqueFd fd_;
  std::string name_;
  uint64_t size_ = 0;
  Preamble preamble_;
  Bytes copy_;  // if not empty, read in place of the file
};

}  // namespace kreel
