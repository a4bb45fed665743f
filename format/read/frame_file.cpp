#include "format/read/frame_file.h"

#include <sys/stat.h>

#include "format/base/error.h"

namespace kreel {

FrameFile::FrameFile(UniqueFd fd, std::string name) : fd_(std::move(fd)), name_(std::move(name)) {
  struct stat file{};
  if (::fstat(fd_.get(), &file) != 0) throw SystemError("cannot read " + name_);
  size_ = static_cast<uint64_t>(file.st_size);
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
}

std::optional<FrameHeader> FrameFile::header_at(uint64_t offset) const {
  if (offset >= size_) return std::nullopt;
  std::array<uint8_t, sizeof(FrameHeader)> bytes{};
  const size_t got = read_at(fd_.get(), bytes, offset, name_);
  const auto header = parse_frame_header(ByteSpan(bytes).first(got), preamble_.trace_id);
  return header && header->frame_size() <= size_ - offset ? header : std::nullopt;
}

std::optional<Frame> FrameFile::frame_at(uint64_t offset) const {
  const auto header = header_at(offset);
  if (!header) return std::nullopt;
  Frame frame{.header = *header, .offset = offset, .payload = Bytes(header->payload_size)};
  read_at(fd_.get(), frame.payload, offset + sizeof(FrameHeader), name_);
  return frame;
}

uint64_t FrameFile::find_frame(uint64_t offset) const {
  constexpr size_t kWindow = 64 << 10;
  Bytes buffer(kWindow + sizeof(FrameHeader));
  for (; offset < size_; offset += kWindow) {
    const auto window = ByteSpan(buffer).first(read_at(fd_.get(), buffer, offset, name_));
    for (size_t at = 0; (at += find_sync_word(window.subspan(at))) < std::min(kWindow, window.size()); ++at) {
      if (parse_frame_header(window.subspan(at), preamble_.trace_id) && header_at(offset + at))
        return offset + at;
    }
  }
  return size_;
}

}  // namespace kreel
