#include "analyzer/files/open/gunzip.h"

#include <fmt/core.h>
#define ZLIB_CONST
#include <zlib.h>

#include <new>

#include "format/base/error.h"
#include "format/base/units.h"
#include "format/file/read/trace_reader.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kBlockBytes = size_t{256} << 10;
// Limits against decompression bombs. A trace is already compressed, but a ring file may be mostly empty.
constexpr uint64_t kAlwaysAllowed = uint64_t{128} << 20;
constexpr uint64_t kMostGrowth = 100;

class Inflater {
 public:
  explicit Inflater(const std::string& name) : name_(name) {
    constexpr int kGzipWindow = 16 + MAX_WBITS;
    if (inflateInit2(&stream_, kGzipWindow) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  // False once the stream is damaged.
  bool feed(ByteSpan packed) {
    stream_.next_in = packed.data();
    stream_.avail_in = static_cast<uInt>(packed.size());
    read_ += packed.size();
    do {
      stream_.next_out = block_.data();
      stream_.avail_out = kBlockBytes;
      const int result = inflate(&stream_, Z_NO_FLUSH);
      write(ByteSpan(block_).first(kBlockBytes - stream_.avail_out));
      if (result == Z_STREAM_END) {
        inflateReset(&stream_);  // a gzip file may hold several concatenated streams
      } else if (result != Z_OK && result != Z_BUF_ERROR) {
        return false;
      }
    } while (stream_.avail_in > 0 || stream_.avail_out == 0);
    return true;
  }

  UniqueFd finish() {
    if (written_ == 0) throw Error(name_ + " is a gzip file that is empty, cut off or damaged at its start");
    return std::move(file_);
  }

 private:
  void write(ByteSpan plain) {
    written_ += plain.size();
    if (written_ > kAlwaysAllowed + kMostGrowth * read_) {
      throw Error(
          fmt::format("{} unpacks to over {} from {}, far more than a trace does; if you trust it, "
                      "unpack it with 'gunzip'",
                      name_, format_size(written_), format_size(read_)));
    }
    write_all(file_.get(), plain, "a temporary copy of " + name_);
  }

  const std::string& name_;
  UniqueFd file_ = open_scratch_file();
  Bytes block_ = Bytes(kBlockBytes);
  z_stream stream_{};
  uint64_t read_ = 0;
  uint64_t written_ = 0;
};

}  // namespace

UniqueFd gunzip_to_scratch_file(int fd, const std::string& name, ByteSpan head) {
  Inflater inflater(name);
  Bytes block(kBlockBytes);
  for (ByteSpan packed = head; !packed.empty() && inflater.feed(packed);)
    packed = ByteSpan(block).first(read_some(fd, block, name));
  return inflater.finish();
}

}  // namespace kreel::analyzer
