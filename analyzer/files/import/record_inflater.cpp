#include "analyzer/files/import/record_inflater.h"

#include <zstd.h>

#include <new>
#include <utility>

#include "format/base/error.h"

namespace kreel::analyzer::perf_data {
namespace {

// Several times the largest record.
constexpr size_t kInflatedBytes = size_t{256} << 10;
// Limits against decompression bombs. Real stack copies can compress by a factor of several hundred.
constexpr uint64_t kAlwaysInflated = uint64_t{64} << 20;
constexpr uint64_t kMostInflation = 2000;

}  // namespace

bool is_plausible(const perf_event_header& header) {
  return header.type > 0 && header.type < 256 && header.size >= sizeof header;
}

RecordInflater::RecordInflater() : context_(ZSTD_createDCtx(), ZSTD_freeDCtx), plain_(kInflatedBytes) {
  if (!context_) throw std::bad_alloc();
}

void RecordInflater::feed(ByteSpan piece) {
  piece_ = piece;
  packed_total_ += piece.size();
}

bool RecordInflater::next(PerfRecord& record) {
  do {
    if (end_ - begin_ < sizeof(perf_event_header)) continue;
    const auto header = load<perf_event_header>(&plain_[begin_]);
    if (!is_plausible(header)) throw FormatError("a compressed record holds no records");
    if (end_ - begin_ < header.size) continue;
    record = {header.type, header.misc, ByteSpan(plain_).subspan(begin_, header.size).subspan(sizeof header)};
    begin_ += header.size;
    return true;
  } while (inflate());
  return false;
}

bool RecordInflater::inflate() {
  if (piece_.empty() && !may_have_more_) return false;
  std::memmove(plain_.data(), plain_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  ZSTD_inBuffer in{piece_.data(), piece_.size(), 0};
  ZSTD_outBuffer out{plain_.data(), plain_.size(), end_};
  if (ZSTD_isError(ZSTD_decompressStream(context_.get(), &out, &in)) != 0)
    throw FormatError("a compressed record is damaged");
  piece_ = piece_.subspan(in.pos);
  may_have_more_ = out.pos == out.size;
  plain_total_ += out.pos - std::exchange(end_, out.pos);
  if (plain_total_ > kAlwaysInflated + kMostInflation * packed_total_) {
    throw Error(
        "its compressed records grow over 2,000 times, far more than a recording does; if you trust it, "
        "unpack it with 'perf inject -i FILE -o OUT'");
  }
  return true;
}

}  // namespace kreel::analyzer::perf_data
