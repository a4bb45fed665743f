// Writes small perf.data files, for what `perf record` on one machine cannot be made to write.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace kreel::test {

inline constexpr uint64_t kUsualFields =
    PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
inline constexpr uint64_t kAllTasks = UINT64_MAX;

std::string words(const std::vector<uint64_t>& values);
// With a zero after it, to a multiple of 8 bytes.
std::string padded(std::string text);
constexpr uint64_t halves(uint64_t low, uint64_t high) { return low | high << 32; }

perf_event_attr clock_attr(uint64_t fields = kUsualFields);
perf_event_attr tracepoint_attr(uint64_t id);

struct Where {
  uint64_t time = 0;
  uint64_t cpu = 0;
  uint64_t tid = 7;
  uint64_t event = 0;
};

// A machine with two CPUs. Event E has the id 100 * (E + 1) + CPU.
class PerfBuilder {
 public:
  explicit PerfBuilder(const std::string& command_line = "perf record -a");

  static uint64_t id_of(const Where& where) { return 100 * (where.event + 1) + where.cpu; }

  PerfBuilder& event(const perf_event_attr& attr, uint64_t target = kAllTasks);
  // Gives each id a format with the one field `value`.
  PerfBuilder& formats(const std::map<uint64_t, std::string>& names);
  PerfBuilder& build_id(const std::string& path, const std::string& id);

  PerfBuilder& record(uint32_t kind, uint16_t misc, const std::string& body);
  // These two are for events with kUsualFields. `rest` is the fields after those.
  PerfBuilder& sample(const Where& where, uint64_t ip = 0x1000, const std::string& rest = "");
  PerfBuilder& side_band(uint32_t kind, const Where& where, const std::string& body, uint16_t misc = 0);
  PerfBuilder& hit(const Where& where, uint64_t value);
  PerfBuilder& kernel_mapping(uint64_t start, uint64_t size, uint64_t offset, const std::string& name);
  PerfBuilder& end_round() { return record(68, 0, ""); }
  // Replaces the records so far by compressed ones of this kind, in pieces that split records.
  PerfBuilder& compress(uint32_t kind);

  std::string file() const;
  std::string pipe() const;
  // As it is while perf runs.
  std::string unfinished_file() const;

  size_t attr_size = sizeof(perf_event_attr);
  bool has_index = true;
  std::map<uint64_t, std::string> features;
  std::string records;

 private:
  std::string attr_bytes(size_t event) const;
  std::string index() const;

  std::vector<std::pair<perf_event_attr, uint64_t>> events_;
};

}  // namespace kreel::test
