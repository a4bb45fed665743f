#include "analyzer/files/import/perf_input.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "format/base/error.h"
#include "format/base/regular_file.h"

namespace kreel::analyzer::perf_data {

ByteSource::ByteSource(UniqueFd file, std::string name) : file_(std::move(file)), name_(std::move(name)) {
  struct stat status{};
  if (::fstat(file_.get(), &status) != 0) throw SystemError("cannot read " + name_);
  size_ = static_cast<uint64_t>(status.st_size);
}

// Bytes appended after the file was opened are ignored, so that both passes see the same data.
size_t ByteSource::read(uint64_t offset, std::span<uint8_t> into) const {
  if (offset >= size_) return 0;
  into = into.first(std::min<uint64_t>(into.size(), size_ - offset));
  if (file_) return read_at(file_.get(), into, offset, name_);
  std::ranges::copy(memory_.subspan(offset, into.size()), into.begin());
  return into.size();
}

Bytes ByteSource::read_exactly(uint64_t offset, uint64_t size) const {
  constexpr uint64_t kLargestSection = uint64_t{64} << 20;
  if (offset > size_ || size > size_ - offset) throw FormatError("a section lies past the end of the file");
  if (size > kLargestSection) throw FormatError("a section is past the limit of 64 MiB");
  Bytes bytes(size);
  if (read(offset, bytes) != size) throw FormatError("the file shrank while it was read");
  return bytes;
}

bool has_perf_magic(ByteSpan head) {
  const std::string_view magic = as_text(head).substr(0, 8);
  return magic == "PERFILE2" || magic == "2ELIFREP" || magic == "PERFFILE" || magic == "ELIFFREP";
}

std::optional<PerfInput> open_perf_folder(const std::string& path) {
  const std::string main = path + "/data";
  UniqueFd file = open_regular_file(main);
  std::array<uint8_t, 8> head{};
  if (!file || read_at(file.get(), head, 0, main) == 0 || !has_perf_magic(head)) return std::nullopt;
  PerfInput input{.name = path, .main = ByteSource(std::move(file), main)};
  for (size_t number = 0;; ++number) {
    const std::string name = main + "." + std::to_string(number);
    struct stat status{};
    if (::stat(name.c_str(), &status) != 0) return input;
    if (!S_ISREG(status.st_mode)) throw Error(name + " is not a regular file, so perf did not write it");
    input.thread_files.emplace_back(open_file(name, O_RDONLY), name);
  }
}

}  // namespace kreel::analyzer::perf_data
