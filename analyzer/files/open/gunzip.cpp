#include "analyzer/files/open/gunzip.h"

#include <fmt/core.h>
#include <zlib.h>

#include <memory>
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

}  // namespace

UniqueFd gunzip_to_scratch_file(int fd, const std::string& name, ByteSpan head) {
  constexpr int kGzipWindow = 16 + MAX_WBITS;
  UniqueFd file = open_scratch_file();
  z_stream stream{.next_in = head.data(), .avail_in = static_cast<uInt>(head.size())};
  if (inflateInit2(&stream, kGzipWindow) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> release(&stream, inflateEnd);

  Bytes packed(kBlockBytes), plain(kBlockBytes);
  uint64_t read = head.size(), written = 0;
  for (;;) {
    stream.next_out = plain.data();
    stream.avail_out = kBlockBytes;
    const int result = inflate(&stream, Z_NO_FLUSH);
    const size_t size = kBlockBytes - stream.avail_out;
    written += size;
    if (written > kAlwaysAllowed + kMostGrowth * read) {
      throw Error(
          fmt::format("{} unpacks to over {} from {}, far more than a trace does; if you trust it, "
                      "unpack it with 'gunzip'",
                      name, format_size(written), format_size(read)));
    }
    write_all(file.get(), ByteSpan(plain).first(size), "a temporary copy of " + name);
    if (result == Z_STREAM_END) {
      inflateReset(&stream);  // a gzip file may hold several concatenated streams
    } else if (result != Z_OK && result != Z_BUF_ERROR) {
      break;  // the stream is damaged
    }
    if (stream.avail_in > 0 || stream.avail_out == 0) continue;
    stream.next_in = packed.data();
    stream.avail_in = static_cast<uInt>(read_some(fd, packed, name));
    if (stream.avail_in == 0) break;
    read += stream.avail_in;
  }
  if (written == 0) throw Error(name + " is a gzip file that is empty, cut off or damaged at its start");
  return file;
}

}  // namespace kreel::analyzer
