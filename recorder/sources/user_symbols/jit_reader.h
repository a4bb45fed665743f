// Names the code that one process generates, from its perf map. A name holds for the whole trace, but the map
// has no times and addresses can be reused. So where two names could be true, the range is withdrawn.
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
  struct Given {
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
  void tell(const SymbolSink& sink);
  void spill();
  void withdraw_spilled(uint64_t from, size_t max_bytes, const SymbolSink& sink);

  Pid pid_ = Pid::unknown;
  std::optional<PerfMapPlace> place_;
  UniqueFd file_;
  int idle_ticks_ = 0;
  // The file's size at the last ticks. Code that was listed before the first is older than any sample to
  // come.
  std::array<uint64_t, 3> sizes_{};
  uint64_t seen_size_ = 0;
  uint64_t read_ = 0;
  std::vector<Given> given_;        // by start
  std::vector<uint64_t> unlisted_;  // sorted offsets, whose lines may still be written
  uint64_t missed_ = 0;
  // Names that were given, and are too many to list: a bit for each stretch of the file in which such a line
  // starts.
  std::vector<bool> spilled_;
  uint64_t spilled_start_ = UINT64_MAX;  // of all their code
  uint64_t spilled_end_ = 0;
};

}  // namespace kreel::recorder
