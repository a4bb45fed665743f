// Any bytes as a trace, in a file and in a pipe: the file header, frames, zstd, the index, rings and the
// search for frames after damage. Each input is read as it is, and again with its checksums put right.
#include <algorithm>

#include "harness/memory_trace.h"
#include "harness/target.h"

namespace kreel::fuzz {
namespace {

Bytes resealed(ByteSpan input) {
  Bytes bytes(input.begin(), input.end());
  if (bytes.size() < sizeof(FileHeader)) return bytes;
  auto file = load<FileHeader>(bytes.data());
  file.seal();
  std::ranges::copy(bytes_of(file), bytes.begin());
  const std::string_view text = as_text(bytes), sync = as_text(bytes_of(kSyncWord));
  for (size_t at = sizeof file;
       (at = text.find(sync, at)) < text.size() && text.size() - at >= sizeof(FrameHeader);) {
    auto frame = load<FrameHeader>(&bytes[at]);
    const ByteSpan rest = ByteSpan(bytes).subspan(at + sizeof frame);
    frame.seal(file.trace_id, rest.first(std::min<size_t>(frame.payload_size, rest.size())));
    std::ranges::copy(bytes_of(frame), &bytes[at]);
    at += sizeof frame;
  }
  return bytes;
}

void read(ByteSpan bytes) {
  bool is_quick = true;
  attempt([&] {
    const TraceReader file = open_as_file(bytes);
    read_through(file, {.index_only = true});
    is_quick = is_quick_to_replay(file);
    if (!is_quick) return;
    read_through(file);
    const Time middle = file.status().begin + (file.status().end - file.status().begin) / 2;
    read_through(file, {.range = {.begin = middle}});
  });
  if (is_quick) attempt([&] { read_through(open_as_pipe(bytes)); });
}

}  // namespace
}  // namespace kreel::fuzz

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  kreel::fuzz::read({data, size});
  kreel::fuzz::read(kreel::fuzz::resealed({data, size}));
  return 0;
}
