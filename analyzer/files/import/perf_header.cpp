#include "analyzer/files/import/perf_header.h"

#include <algorithm>
#include <array>
#include <climits>

#include "analyzer/files/import/byte_reader.h"
#include "format/base/limits.h"

namespace kreel::analyzer::perf_data {
namespace {

struct Section {
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct PerfFileHeader {
  uint64_t magic;
  uint64_t size;
  uint64_t attr_entry_size;  // an attr, and the Section of its ids
  Section attrs;
  Section records;
  Section event_names;
  uint64_t features;  // the first 64 bits of 256; no later one is defined
};

constexpr uint64_t kPipeHeaderBytes = 16;
constexpr size_t kLongestHeaderName = 256;
constexpr uint32_t kMostArguments = 1 << 16;
constexpr size_t kMostBuildIds = size_t{1} << 16;

enum Feature : uint64_t {
  kTracing = 1,
  kBuildIds = 2,
  kHost = 3,
  kRelease = 4,
  kVersion = 5,
  kArchitecture = 6,
  kCpuCounts = 7,
  kCommandLine = 11,
  kEventNames = 12,
  kFolder = 24,
  kClock = 29,
};
constexpr std::array kUsedFeatures{kTracing,      kBuildIds,  kHost,        kRelease,    kVersion,
                                   kArchitecture, kCpuCounts, kCommandLine, kEventNames, kClock};

void refuse_other_forms(std::string_view magic) {
  if (magic == "2ELIFREP") {
    throw Error(
        "it is in big-endian byte order, which kreel does not read; 'perf report' does, on any machine");
  }
  if (magic == "PERFFILE" || magic == "ELIFFREP")
    throw Error("it is in version 1 of perf's format, from before Linux 3.4, which kreel does not read");
  if (magic != "PERFILE2") throw Error("it is not a perf.data; 'perf record' makes one");
}

WallClock read_perf_clock(ByteReader reader) {
  reader.word();  // the section's version, and the clock's id
  const uint64_t calendar = reader.word(), time = reader.word();
  if (std::max(calendar, time) > to_ns(kEndOfTime)) throw FormatError("the clock is out of range");
  return {time_from_ns(static_cast<int64_t>(time)), static_cast<int64_t>(calendar), 0, "UTC"};
}

}  // namespace

PerfHeader::PerfHeader(const PerfInput& input) {
  std::array<uint8_t, kPipeHeaderBytes> start{};
  const size_t size = input.main.read(0, start);
  refuse_other_forms(as_text(start).substr(0, 8));
  if (size < start.size()) throw FormatError("it ends inside its header");
  if (load<uint64_t>(&start[8]) == kPipeHeaderBytes) {
    records = {kPipeHeaderBytes, input.main.size()};
  } else {
    read_sections(input);
  }
}

void PerfHeader::read_sections(const PerfInput& input) {
  const ByteSource& file = input.main;
  const auto header = load<PerfFileHeader>(file.read_exactly(0, sizeof(PerfFileHeader)).data());
  const auto has = [&](uint64_t feature) { return (header.features >> feature & 1) != 0; };
  if (has(kFolder) && input.thread_files.empty()) {
    throw Error(
        "it is part of a recording with --threads, whose events are in the files data.0, data.1 and so on; "
        "name the folder that holds them all");
  }
  if (header.attr_entry_size < sizeof(Section)) throw FormatError("its header is damaged");
  const Bytes attrs = file.read_exactly(header.attrs.offset, header.attrs.size);
  for (ByteReader reader(attrs); reader.left() > 0;) {
    const ByteSpan attr = reader.take_bytes(header.attr_entry_size - sizeof(Section));
    const auto ids = reader.take<Section>();
    events.add(attr, file.read_exactly(ids.offset, ids.size));
  }

  is_finished = header.records.size > 0;
  const uint64_t begin = std::min(header.records.offset, file.size());
  records = {begin, is_finished ? begin + std::min(header.records.size, file.size()) : file.size()};
  // After the records comes one Section for each feature.
  for (const Feature feature : kUsedFeatures) {
    if (!is_finished || !has(feature)) continue;
    const auto earlier = static_cast<uint64_t>(std::popcount(header.features & ((1ULL << feature) - 1)));
    try {
      const uint64_t place = records.end + earlier * sizeof(Section);
      const auto section = load<Section>(file.read_exactly(place, sizeof(Section)).data());
      read_feature(feature, file.read_exactly(section.offset, section.size));
    } catch (const FormatError&) {
      ++unreadable_sections;
    }
  }
}

void PerfHeader::read_feature(uint64_t feature, ByteSpan bytes) {
  ByteReader reader(bytes);
  const auto name = [&] { return reader.take_string().substr(0, kLongestHeaderName); };
  if (feature == kTracing) tracing.read(bytes);
  if (feature == kHost) host = name();
  if (feature == kRelease) kernel_release = name();
  if (feature == kVersion) perf_version = name();
  if (feature == kArchitecture) architecture = name();
  if (feature == kEventNames) read_event_names(bytes);
  if (feature == kClock) wall_clock = read_perf_clock(reader);
  if (feature == kCpuCounts) {
    // The documentation has given these two in either order.
    const auto [fewer, more] = std::minmax({reader.take<uint32_t>(), reader.take<uint32_t>()});
    if (more > limits::kCpus) throw FormatError("there are too many CPUs");
    online_cpus = fewer;
    present_cpus = more;
  }
  if (feature == kCommandLine) {
    std::vector<std::string> words(std::min(reader.take<uint32_t>(), kMostArguments));
    for (std::string& word : words) word = reader.take_string();
    command_line = std::move(words);
  }
  while (feature == kBuildIds && reader.left() > 0) {
    const auto header = reader.take<perf_event_header>();
    read_build_id({kBuildId, header.misc, reader.take_bytes(header.size - sizeof header)});
  }
}

void PerfHeader::read_event_names(ByteSpan bytes) {
  ByteReader reader(bytes);
  const auto count = reader.take<uint32_t>();
  const auto attr_size = reader.take<uint32_t>();
  // A pipe may name its events before it describes them; it names them again afterwards.
  for (size_t i = 0; i < std::min<size_t>(count, events.all().size()); ++i) {
    reader.take_bytes(attr_size);
    const auto ids = reader.take<uint32_t>();
    events.all()[i].name = reader.take_string().substr(0, kLongestHeaderName);
    reader.take_array(ids, sizeof(uint64_t));
  }
}

void PerfHeader::read_build_id(const PerfRecord& record) {
  constexpr uint16_t kHasSize = 1 << 15;
  constexpr size_t kMostBytes = 20, kMd5Bytes = 16;
  ByteReader reader(record.body);
  reader.take<Pid>();
  std::string_view id = as_text(reader.take_bytes(kMostBytes));
  const size_t size = reader.take<uint32_t>() & 0xff;
  if ((record.misc & kHasSize) != 0) {
    id = id.substr(0, size);
  } else if (id.find_first_not_of('\0', kMd5Bytes) == std::string_view::npos) {
    id = id.substr(0, kMd5Bytes);
  }
  if (record.is_of_guest() || build_ids_.size() >= kMostBuildIds) return;
  const std::string path(reader.take_text(std::min<size_t>(reader.left(), PATH_MAX)));
  // Two files at one path, as in two containers, cannot be told apart.
  std::string& known = build_ids_.try_emplace(path, id).first->second;
  if (known != id) known.clear();
}

std::string PerfHeader::build_id_of(std::string_view path) const {
  const auto found = build_ids_.find(std::string(path));
  return found != build_ids_.end() ? found->second : "";
}

void PerfHeader::read_record(const PerfRecord& record) {
  ByteReader reader(record.body);
  if (record.kind == kStatConfig || record.kind == kStat) {
    throw Error("it holds the counts of 'perf stat record', and no events; read it with 'perf stat report'");
  }
  if (record.kind == kAttr) {
    ByteReader start(record.body);
    const auto size = static_cast<uint32_t>(start.word() >> 32);
    const ByteSpan attr = reader.take_bytes(size > 0 ? size : PERF_ATTR_SIZE_VER0);
    return events.add(attr, reader.take_bytes(reader.left()));
  }
  try {
    if (record.kind == kTracingData) tracing.read(record.body);
    if (record.kind == kBuildId) read_build_id(record);
    if (record.kind == kIdIndex) events.read_index(record.body);
    if (record.kind == kEventUpdate) events.read_update(record.body);
    if (record.kind == kFeature) {
      const uint64_t feature = reader.word();
      read_feature(feature, reader.take_bytes(reader.left()));
    }
    if (record.kind == kThreadMap) {
      target_threads.clear();
      for (uint64_t left = reader.word(); left > 0; --left) {
        target_threads.push_back(Tid{static_cast<int32_t>(reader.word())});
        reader.take_bytes(16);  // its name
      }
    }
  } catch (const FormatError&) {
    ++unreadable_sections;
  }
}

}  // namespace kreel::analyzer::perf_data
