// Names the JIT code of one process, from its perf map. A name applies to the whole trace, but the map has no
// times and addresses can be reused. So a range with two possible names is withdrawn: it gets an empty name.
#pragma once

#include <array>

#include "recorder/sources/user_symbols/perf_map_place.h"

namespace kreel::recorder {

class JitReader final : public ModuleReader {
 public:
  explicit JitReader(const Module& module);

  void see(const Module& module, const Sighting& sighting, const SymbolSink& sink) override;
  void answer(std::span<const uint64_t> offsets, size_t max_bytes, const SymbolSink& sink) override;
  bool tick() override;
  bool has_news() override;
  uint64_t take_missed() override { return file_ ? std::exchange(missed_, 0) : 0; }
  size_t memory() const override;

 private:
  struct NamedRange {
    uint64_t start;
    uint64_t end;
    size_t name_hash;
    uint32_t position;  // of its line
    bool is_new;
    bool is_withdrawn;
  };

  uint64_t size();
  void look_up(uint64_t from);
  void find_conflicts(uint64_t from);
  void report(const SymbolSink& sink);
  void spill();
  void withdraw_spilled(uint64_t from, size_t max_bytes, const SymbolSink& sink);

  Pid pid_ = Pid::unknown;
  std::optional<PerfMapPlace> place_;
  UniqueFd file_;
  int idle_ticks_ = 0;
  // The file's size at the last three ticks. Lines before sizes_.front() are older than any future sample.
  std::array<uint64_t, 3> sizes_{};
  uint64_t seen_size_ = 0;
  uint64_t read_ = 0;
  std::vector<NamedRange> named_;   // by start
  std::vector<uint64_t> unlisted_;  // sorted offsets, whose lines may still be written
  uint64_t missed_ = 0;
  // When named_ grows too large, it is replaced by this bitmap. Each bit covers 16 bytes of the file, and is
  // set if the line of a reported name starts there.
  std::vector<bool> spilled_;
  uint64_t spilled_start_ = UINT64_MAX;  // the address range of all spilled names
  uint64_t spilled_end_ = 0;
};

}  // namespace kreel::recorder
