// Adds up weights by stack during a replay. Function names are looked up at the end, once for each distinct
// location. Private to this folder.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "analyzer/analyses/profile/profiler.h"
#include "analyzer/models/titles/titles.h"
#include "format/base/saturating.h"

namespace kreel::analyzer {

// An index into the labels of a StackWeights.
enum class LabelId : uint32_t { none = 0 };

struct WeighedStack {
  StackId stack{};
  LabelId group{};  // shown as the outermost frame
  LabelId leaf{};   // shown as the innermost frame

  bool operator==(const WeighedStack&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const WeighedStack& one) {
    return Hash::combine(std::move(hash), uint64_t{raw(one.stack)} << 32 | raw(one.group), one.leaf);
  }
};

class StackWeights {
 public:
  // `replay` and `options` outlive it.
  StackWeights(Replay& replay, const ProfileOptions& options)
      : replay_(replay), options_(options), titles_(replay.model<Titles>()) {}

  LabelId label(std::string text);
  // The label of the group that the task or CPU belongs to, according to the options.
  LabelId group_of(const Task& task, Cpu cpu);

  void add(WeighedStack stack, uint64_t weight) {
    uint64_t& sum = weights_[stack];
    sum = saturating_sum(sum, weight);
  }
  void clear() { weights_.clear(); }

  FlameTree tree() const;

 private:
  class Namer;

  std::string text_of(LabelId label) const;

  Replay& replay_;
  const ProfileOptions& options_;
  const Titles& titles_;
  absl::flat_hash_map<WeighedStack, uint64_t> weights_;
  std::vector<std::string> labels_{1};
  absl::flat_hash_map<Task, LabelId> groups_;  // the keys hold only the members that are grouped by
  absl::flat_hash_map<LabelId, Task> labelled_tasks_;
  Task last_group_;
  LabelId last_label_{};
};

// "nginx", "nginx (812)", "CPU 3".
std::string group_label(Grouping grouping, const Task& task, Cpu cpu);

// Returns nothing for a frame that the options leave out, or that belongs to the tracing code itself.
std::optional<FlameFrame> shown_frame(const NamedFrame& frame, const ProfileOptions& options);

// The name shown for a stack that has no frames.
inline constexpr std::string_view kNoStack = "[no stack]";

}  // namespace kreel::analyzer
