// File descriptors, and reads and writes that handle partial transfers.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <utility>

#include "format/base/bytes.h"

namespace kreel {

class UniqueFd {
 public:
  UniqueFd() = default;
  explicit UniqueFd(int fd) : fd_(fd) {}
  UniqueFd(UniqueFd&& other) noexcept : fd_(other.release()) {}
  UniqueFd& operator=(UniqueFd&& other) noexcept {
    reset(other.release());
    return *this;
  }
  ~UniqueFd() { reset(); }

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  int release() { return std::exchange(fd_, -1); }
  void reset(int fd = -1);

 private:
  int fd_ = -1;
};

// Opens with close-on-exec, or throws a SystemError that names the path.
UniqueFd open_file(const std::string& path, int flags, mode_t mode = 0600);

// These retry after signals and short transfers. `name` is the file's name in an error.
void write_all(int fd, ByteSpan bytes, std::string_view name);
void write_all_at(int fd, ByteSpan bytes, uint64_t offset, std::string_view name);
// Returns the bytes read, fewer than asked only at the end of the file.
size_t read_at(int fd, std::span<uint8_t> into, uint64_t offset, std::string_view name);
// Returns as soon as any bytes have arrived. Returns 0 at the end of the input.
size_t read_some(int fd, std::span<uint8_t> into, std::string_view name);

// A whole file, or nothing if it cannot be read (errno says why). Suits /proc and /sys, which give no size.
std::optional<std::string> try_read_file(const std::string& path);

}  // namespace kreel
