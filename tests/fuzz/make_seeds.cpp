// Makes each target's first inputs from the recordings in testdata/.
//   make_seeds OUT
#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <set>

#include "analyzer/files/rewrite/trace_copy.h"
#include "harness/machine_files.h"
#include "harness/memory_trace.h"
#include "harness/unpacked.h"

namespace {

using namespace kreel;
using namespace kreel::analyzer;
namespace fs = std::filesystem;

constexpr const char* kSelectors[] = {
    "system:*/prev_comm ~ \"*a[b-d]?\" && !(prev_state & 0x2 || flags >= 010)/stack/key=ptr+cpu/",
    "kretprobe:pcpu_alloc(ptr=$retval,size=+8(%di):u32)//alias=a/max-stack=4/,cpu-clock:u//freq=99/",
    "uprobe:malloc@\"/lib/libc.so.6\"(size=%di),mem:0x1000:w,r01c2",
    "name == 'x' || text != \"y\" || COMM ~ \"*ask\" || CPU < 3 || common_pid == -1",
    "call_site.function == function && mask & CPUS{0-3,8}",
    "1.5ms",
    "-10m..+1.5s",
    "14:05:09.1..2026-12-30T14:06:00+01:00",
    "system.slice/*.service",
    "64KiB",
    "0-3,8"};
constexpr const char* kPerfMaps[] = {"7f0000001000 40 LazyCompile:~main app.js:1\n0x7f0000001040 0x8 Stub\n",
                                     "ffffffffffffff00 ff last\r\n10 20 unfinished"};

// Keeps the first events of each type, as small inputs run quickly.
class Thinning final : public Rewrite {
 public:
  explicit Thinning(uint64_t per_type) : per_type_(per_type) {}

  void start(CopyPlan& plan) override { seen_.resize(plan.info.types.size()); }
  void on_event(const Event& event) override {
    if (seen_[raw(event.type->id)]++ < per_type_) Rewrite::on_event(event);
  }

 private:
  uint64_t per_type_;
  std::vector<uint64_t> seen_;
};

Bytes thinned(const TraceReader& trace, uint64_t per_type, const WriterOptions& writer = {}) {
  Thinning thinning(per_type);
  fuzz::MemorySink sink;
  copy_trace(trace, sink, std::array<Rewrite*, 1>{&thinning}, {.writer = writer});
  return std::move(sink.bytes);
}

Bytes as_ring(Bytes trace) {
  auto header = load<FileHeader>(trace.data());
  header.features = kFeatureRing;
  header.seal();
  std::ranges::copy(bytes_of(header), trace.begin());
  return trace;
}

// As tracefs would give it, with a record after it.
std::string format_text(const EventType& type) {
  std::string text = "name: event\nID: 1\nformat:\n";
  uint32_t offset = 0;
  for (const Field& field : type.fields) {
    const bool is_fixed = field.c_type.ends_with(']') && !field.c_type.starts_with("__");
    const size_t bracket = is_fixed ? field.c_type.find('[') : field.c_type.size();
    const uint32_t size = !field.holds_text() ? field.element_size * field.slot_count : is_fixed ? 16 : 4;
    text +=
        fmt::format("\tfield:{} {}{};\toffset:{};\tsize:{};\tsigned:{:d};\n", field.c_type.substr(0, bracket),
                    field.name, field.c_type.substr(bracket), offset, size, field.is_signed);
    offset += size;
  }
  return text + "\nprint fmt: " + type.print_format + '\0' + std::string(offset + 8, '\1');
}

class Seeds {
 public:
  explicit Seeds(fs::path folder) : folder_(std::move(folder)) {}

  void add(const char* target, std::string_view bytes) {
    fs::create_directories(folder_ / target);
    std::ofstream(folder_ / target / fmt::format("{:04}", count_++), std::ios::binary) << bytes;
  }

  void add_trace(const fs::path& path) {
    const TraceReader trace = TraceReader::open(path);
    add("replay", as_text(fuzz::unpack(thinned(trace, 40))));
    for (const EventType& type : trace.info().types) {
      if (!type.print_format.empty() && formats_.insert(type.name).second)
        add("event_format", format_text(type));
      if (formats_.insert(type.selector).second) add("selector", type.selector);
    }
    if (const Bytes small = fuzz::unpack(thinned(trace, 60)); small.size() <= 24 << 10)
      add("chunks", as_text(small));
    const Bytes segments = thinned(trace, 30, {.chunk_bytes = 4 << 10, .segment_bytes = 2 << 10});
    if (segments.size() > 8 << 10) return;
    add("frames", as_text(segments));
    add("frames", as_text(as_ring(segments)));
  }

  // An incident or a leak shows only in many events.
  void add_long_trace(const fs::path& path) {
    constexpr size_t kLongestInput = 256 << 10;
    const TraceReader trace = TraceReader::open(path);
    for (uint64_t per_type = 4096; per_type > 0; per_type /= 2) {
      const Bytes packed = thinned(trace, per_type), unpacked = fuzz::unpack(packed);
      if (unpacked.size() <= kLongestInput && fuzz::is_quick_to_replay(fuzz::open_as_file(packed)))
        return add("replay", as_text(unpacked));
    }
  }

 private:
  fs::path folder_;
  size_t count_ = 0;
  std::set<std::string> formats_;  // and selectors
};

std::set<fs::path> files_in(const fs::path& folder) {
  return {fs::recursive_directory_iterator(folder), fs::recursive_directory_iterator()};
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return std::fputs("usage: make_seeds OUT\n", stderr), 2;
  fs::remove_all(argv[1]);
  Seeds seeds(argv[1]);
  for (const fs::path& path : files_in(KREEL_TESTDATA "/6.12")) {
    if (path.extension() == ".kreel") seeds.add_trace(path);
    if (path.extension() == ".data") seeds.add("perf_data", try_read_file(path).value());
  }
  for (const fs::path& path : files_in(KREEL_TESTDATA "/6.1")) {
    const std::string scenario = path.parent_path().filename();
    if (path.extension() == ".kreel" &&
        (scenario.starts_with("incidents-") || scenario.starts_with("growth-")))
      seeds.add_long_trace(path);
  }
  seeds.add("program", try_read_file(KREEL_SMALL_LIBRARY).value());
  for (char number = 0; const fuzz::MachineFile& file : fuzz::kMachineFiles)
    seeds.add("machine", number++ + std::string(file.text));
  for (const char* text : kSelectors) seeds.add("selector", text);
  for (const char* text : kPerfMaps) seeds.add("perf_map", text);
}
