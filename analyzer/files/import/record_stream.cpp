#include "analyzer/files/import/record_stream.h"

#include <algorithm>

#include "analyzer/files/import/byte_reader.h"

namespace kreel::analyzer::perf_data {
namespace {

constexpr size_t kBufferBytes = size_t{256} << 10;
// What follows the records when perf's standard error went into the same pipe.
constexpr std::string_view kClosingMessage = "[ perf r";

}  // namespace

RecordStream::RecordStream(const PerfInput& input, Extent records) : input_(input), buffer_(kBufferBytes) {
  start_file(input.main, records);
}

void RecordStream::start_file(const ByteSource& file, Extent records) {
  file_ = &file;
  is_cut_off_ |= records.end > file.size();
  unread_ = {std::min(records.begin, file.size()), std::min(records.end, file.size())};
  buffered_ = {};
  inflater_.reset();
}

bool RecordStream::next(PerfRecord& record) {
  for (;;) {
    try {
      if (next_in_file(record)) return true;
      is_cut_off_ |= unread_.begin < unread_.end || (inflater_ && inflater_->is_inside_record());
    } catch (const FormatError&) {
      unreadable_bytes_ += std::max<uint64_t>(unread_.end - unread_.begin, 1);
    }
    if (next_thread_file_ == input_.thread_files.size()) return false;
    const ByteSource& file = input_.thread_files[next_thread_file_++];
    start_file(file, {0, file.size()});
  }
}

bool RecordStream::next_in_file(PerfRecord& record) {
  while (!inflater_ || !inflater_->next(record)) {
    if (!next_stored(record)) return false;
    if (record.kind != kCompressed && record.kind != kCompressed2) break;
    if (!inflater_) inflater_.emplace();
    ByteReader body(record.body);
    inflater_->feed(record.kind == kCompressed ? record.body : body.take_bytes(body.word()));
  }
  return true;
}

bool RecordStream::next_stored(PerfRecord& record) {
  const ByteSpan start = peek(sizeof(perf_event_header));
  if (start.empty()) return false;
  const auto header = load<perf_event_header>(start.data());
  if (!is_plausible(header)) [[unlikely]] {
    if (as_text(start) != kClosingMessage || unread_.end - unread_.begin > 1024)
      throw FormatError("no record starts here");
    unread_.begin = unread_.end;
    return false;
  }
  const ByteSpan whole = peek(header.size);
  if (whole.empty()) return false;
  unread_.begin += header.size;
  record = {header.type, header.misc, whole.subspan(sizeof header)};
  return (record.kind != kTracingData && record.kind != kAuxTrace) || take_attachment(record);
}

bool RecordStream::take_attachment(PerfRecord& record) {
  ByteReader body(record.body);
  const uint64_t size = record.kind == kTracingData ? body.take<uint32_t>() : body.word();
  if (size > unread_.end - unread_.begin) {
    is_cut_off_ = true;
    return false;
  }
  if (record.kind == kTracingData) record.body = attachment_ = file_->read_exactly(unread_.begin, size);
  unread_.begin += size;
  return true;
}

// The next `size` bytes, or none if there are fewer.
ByteSpan RecordStream::peek(size_t size) {
  if (unread_.begin + size > buffered_.end) [[unlikely]] {
    const auto into = std::span(buffer_).first(std::min<uint64_t>(kBufferBytes, unread_.end - unread_.begin));
    buffered_ = {unread_.begin, unread_.begin + file_->read(unread_.begin, into)};
    if (unread_.begin + size > buffered_.end) return {};
  }
  return ByteSpan(buffer_).subspan(unread_.begin - buffered_.begin, size);
}

}  // namespace kreel::analyzer::perf_data
