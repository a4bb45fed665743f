#include "format/file/read/frame_file.h"

#include <sys/stat.h>

#include <algorithm>

#include "format/base/error.h"
#include "format/base/limits.h"

namespace kreel {
namespace {

uint64_t size_of(int fd, const std::string& name) {
  struct stat file{};
  if (::fstat(fd, &file) != 0) throw SystemError("cannot read " + name);
  return static_cast<uint64_t>(file.st_size);
}

}  // namespace

FrameFile::FrameFile(UniqueFd fd, std::string name) : fd_(std::move(fd)), name_(std::move(name)) {
  size_ = size_of(fd_.get(), name_);
  std::array<uint8_t, kPreambleBytes> first{};
  const auto head = ByteSpan(first).first(read_at(fd_.get(), first, 0, name_));
  if (!has_intact_header(head)) {
    // Far enough to hold a whole frame of the second segment, if the start of the first is lost.
    constexpr uint64_t kSearched = uint64_t{16} << 20;
    Bytes start(std::min(size_, kSearched));
    if (const auto found = recover_preamble(ByteSpan(start).first(read_at(fd_.get(), start, 0, name_)))) {
      preamble_ = *found;
      return;
    }
  }
  preamble_ = parse_preamble(head, name_);
  if (preamble_.is_ring) copy_ring();
}

// A ring file that is being written could wrap around while it is read, and a small one wraps quickly. So a
// small one is copied into memory. Two identical reads in a row show that the copy is consistent.
void FrameFile::copy_ring() {
  constexpr uint64_t kLargestCopied = uint64_t{16} << 20;
  constexpr uint64_t kMostRead = 8 * kLargestCopied;
  Bytes before;
  for (uint64_t total = 0; size_ <= kLargestCopied && total < kMostRead; total += size_ + (128 << 10)) {
    before.swap(copy_);
    copy_.resize(size_ + 1);
    copy_.resize(read_at(fd_.get(), copy_, 0, name_));
    const bool has_grown = copy_.size() > size_;
    size_ = has_grown ? size_of(fd_.get(), name_) : copy_.size();
    if (!has_grown && copy_ == before) return;
  }
  if (copy_.size() != size_) copy_.clear();
}

size_t FrameFile::read(std::span<uint8_t> into, uint64_t offset) const {
  if (copy_.empty()) return read_at(fd_.get(), into, offset, name_);
  const ByteSpan rest = ByteSpan(copy_).subspan(std::min<uint64_t>(offset, copy_.size()));
  const size_t size = std::min(rest.size(), into.size());
  std::copy_n(rest.begin(), size, into.begin());
  return size;
}

std::optional<FrameHeader> FrameFile::header_at(uint64_t offset) const {
  if (offset >= size_) return std::nullopt;
  std::array<uint8_t, sizeof(FrameHeader)> bytes{};
  const size_t got = read(bytes, offset);
  const auto header = parse_frame_header(ByteSpan(bytes).first(got), preamble_.trace_id);
  return header && header->frame_size() <= size_ - offset ? header : std::nullopt;
}

std::optional<Frame> FrameFile::frame_at(uint64_t offset) const {
  const auto header = header_at(offset);
  if (!header) return std::nullopt;
  Frame frame{.header = *header, .offset = offset, .payload = Bytes(header->payload_size)};
  read(frame.payload, offset + sizeof(FrameHeader));
  return frame;
}

bool FrameFile::is_oversized(uint64_t offset) const {
  std::array<uint8_t, sizeof(FrameHeader)> bytes{};
  read(bytes, offset);
  const auto header = load<FrameHeader>(bytes.data());
  return header.implied_trace_id() == preamble_.trace_id && header.payload_size > limits::kFrameBytes;
}

uint64_t FrameFile::find_frame(uint64_t offset) const {
  constexpr size_t kWindow = 64 << 10;
  Bytes buffer(kWindow + sizeof(FrameHeader));
  for (; offset < size_; offset += kWindow) {
    const auto window = ByteSpan(buffer).first(read(buffer, offset));
    for (size_t at = 0; (at += find_sync_word(window.subspan(at))) < std::min(kWindow, window.size()); ++at) {
      if (parse_frame_header(window.subspan(at), preamble_.trace_id) && header_at(offset + at))
        return offset + at;
    }
  }
  return size_;
}

}  // namespace kreel
