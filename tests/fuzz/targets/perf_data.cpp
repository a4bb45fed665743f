// Any bytes as a perf.data, with the event formats in it.
#include "analyzer/files/import/import.h"
#include "harness/memory_trace.h"
#include "harness/target.h"

using namespace kreel;
using namespace kreel::analyzer;

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  fuzz::MemorySink sink;
  uint64_t imported = 0;
  const auto import = [&] {
    imported = perf_data::import_perf_data({data, size}, sink, {.compression_level = -5}).samples;
  };
  if (!fuzz::attempt(import)) return 0;

  fuzz::Reading reading{.is_damaged = true};
  fuzz::attempt([&] {
    const TraceReader trace = fuzz::open_as_file(sink.bytes);
    ReadOptions samples;
    for (const EventType& type : trace.info().types) samples.types.push_back(type.is_sample());
    reading = fuzz::read_through(trace, {}, samples);
  });
  fuzz::expect(!reading.is_damaged && reading.is_in_order, "what kreel imports, it can read");
  fuzz::expect(reading.events == imported, "the trace has every sample that was imported");
  return 0;
}
