#include "format/base/file.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "format/base/error.h"

namespace kreel {
namespace {

template <typename Call>
size_t transfer(Call call, std::string_view verb, std::string_view name) {
  for (;;) {
    const ssize_t done = call();
    if (done >= 0) return static_cast<size_t>(done);
    const int code = errno;
    if (code != EINTR) throw SystemError("cannot " + std::string(verb) + " " + std::string(name), code);
  }
}

}  // namespace

void UniqueFd::reset(int fd) {
  if (fd_ >= 0) {
    const int saved = errno;
    ::close(fd_);
    errno = saved;
  }
  fd_ = fd;
}

UniqueFd open_file(const std::string& path, int flags, mode_t mode) {
  UniqueFd fd(::open(path.c_str(), flags | O_CLOEXEC, mode));
  const int code = errno;
  if (!fd) throw SystemError("cannot open " + path, code);
  return fd;
}

void write_all(int fd, ByteSpan bytes, std::string_view name) {
  while (!bytes.empty()) {
    bytes = bytes.subspan(transfer([&] { return ::write(fd, bytes.data(), bytes.size()); }, "write", name));
  }
}

void write_all_at(int fd, ByteSpan bytes, uint64_t offset, std::string_view name) {
  while (!bytes.empty()) {
    const size_t done = transfer(
        [&] { return ::pwrite(fd, bytes.data(), bytes.size(), static_cast<off_t>(offset)); }, "write", name);
    bytes = bytes.subspan(done);
    offset += done;
  }
}

size_t read_at(int fd, std::span<uint8_t> into, uint64_t offset, std::string_view name) {
  size_t total = 0;
  while (total < into.size()) {
    const auto rest = into.subspan(total);
    const size_t done =
        transfer([&] { return ::pread(fd, rest.data(), rest.size(), static_cast<off_t>(offset + total)); },
                 "read", name);
    if (done == 0) break;
    total += done;
  }
  return total;
}

size_t read_some(int fd, std::span<uint8_t> into, std::string_view name) {
  return transfer([&] { return ::read(fd, into.data(), into.size()); }, "read", name);
}

std::optional<std::string> try_read_file(const std::string& path) {
  const UniqueFd fd(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!fd) return std::nullopt;
  std::string text;
  // Each read of a sysctl makes the kernel allocate one byte more than this. More than a page is dear when
  // memory is short.
  std::array<char, 4095> buffer;
  for (;;) {
    const ssize_t done = ::read(fd.get(), buffer.data(), buffer.size());
    if (done == 0) return text;
    if (done > 0) text.append(buffer.data(), static_cast<size_t>(done));
    if (done < 0 && errno != EINTR) return std::nullopt;
  }
}

}  // namespace kreel
