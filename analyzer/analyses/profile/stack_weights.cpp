#include "analyzer/analyses/profile/stack_weights.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/models/kernel/function_roles.h"

namespace kreel::analyzer {

// Turns stored stacks into nodes of the tree. Callers that several stacks share are resolved only once.
class StackWeights::Namer {
 public:
  Namer(Replay& replay, const ProfileOptions& options, FlameTreeBuilder& builder)
      : replay_(replay), options_(options), builder_(builder), callers_(replay.stacks().size() + 1) {}

  // Returns the stack's node under `root`. Fastest if calls with the same root are consecutive.
  uint32_t place(uint32_t root, StackId stack) {
    if (stack == StackId::none) return root;
    const StackTable& stacks = replay_.stacks();
    StackId frame = stacks.caller(stack);
    for (; frame != StackId::none && callers_[raw(frame)].root != root; frame = stacks.caller(frame))
      path_.push_back(frame);
    uint32_t node = frame != StackId::none ? callers_[raw(frame)].node : root;
    for (; !path_.empty(); path_.pop_back()) {
      node = descend(node, stacks.location(path_.back()), true);
      callers_[raw(path_.back())] = {root, node};
    }
    return descend(node, stacks.location(stack), false);
  }

 private:
  struct Placed {
    uint32_t root = UINT32_MAX;
    uint32_t node = 0;
  };

  uint32_t descend(uint32_t node, const Location& location, bool is_caller) {
    const auto [entry, is_new] = frames_.try_emplace(std::pair(&location, is_caller));
    if (is_new) entry->second = name(location, is_caller);
    for (const uint32_t frame : entry->second) node = builder_.child(node, frame);
    return node;
  }

  // Returns the frames outermost first. With inlining, one location has several.
  std::vector<uint32_t> name(const Location& location, bool is_caller) {
    // A return address must be looked up at the preceding instruction, so give a caller a dummy callee.
    const Location nowhere;
    const Stack frame{&location}, callee{&nowhere, &frame, 2};
    const CallStack names = replay_.name(is_caller ? &callee : &frame);
    std::vector<uint32_t> frames;
    for (auto named = names.rbegin(); named != names.rend() - (is_caller ? 1 : 0); ++named) {
      if (const auto shown = shown_frame(*named, options_)) frames.push_back(builder_.frame(*shown));
    }
    return frames;
  }

  Replay& replay_;
  const ProfileOptions& options_;
  FlameTreeBuilder& builder_;
  std::vector<Placed> callers_;  // by StackId
  absl::flat_hash_map<std::pair<const Location*, bool>, std::vector<uint32_t>> frames_;
  std::vector<StackId> path_;
};

LabelId StackWeights::label(std::string text) {
  labels_.push_back(std::move(text));
  return LabelId{static_cast<uint32_t>(labels_.size() - 1)};
}

LabelId StackWeights::group_of(const Task& task, Cpu cpu) {
  const Grouping grouping = options_.grouping;
  if (grouping == Grouping::none) return LabelId::none;
  const Task group = grouping == Grouping::cpu      ? Task{.tid = static_cast<Tid>(cpu)}
                     : grouping == Grouping::comm   ? Task{.comm = task.comm}
                     : grouping == Grouping::cgroup ? Task{.cgroup = task.cgroup}
                                                    : Task{.tid = task.tid, .comm = task.comm};
  if (last_label_ != LabelId::none && group == last_group_) return last_label_;
  const auto [entry, is_new] = groups_.try_emplace(group);
  if (is_new) entry->second = label(group_label(grouping, task, cpu));
  if (is_new && grouping == Grouping::task) labelled_tasks_[entry->second] = task;
  last_group_ = group;
  return last_label_ = entry->second;
}

// A title can come after the task's first sample.
std::string StackWeights::text_of(LabelId label) const {
  const auto task = labelled_tasks_.find(label);
  const std::string_view title = task != labelled_tasks_.end() ? titles_.of(task->second.pid) : "";
  return title.empty() ? labels_[raw(label)] : fmt::format("{} [{}]", labels_[raw(label)], title);
}

FlameTree StackWeights::tree() const {
  std::vector<std::pair<WeighedStack, uint64_t>> sorted(weights_.begin(), weights_.end());
  std::ranges::sort(sorted, {}, [](const auto& one) {
    return std::tuple(one.first.group, one.first.stack, one.first.leaf);
  });

  FlameTreeBuilder builder;
  std::vector<uint32_t> label_frames(labels_.size());
  const auto under = [&](uint32_t node, LabelId label) {
    if (label == LabelId::none) return node;
    uint32_t& frame = label_frames[raw(label)];
    if (frame == 0) frame = builder.frame({text_of(label)});
    return builder.child(node, frame);
  };
  for (Namer namer(replay_, options_, builder); const auto& [one, weight] : sorted) {
    const uint32_t root = under(FlameTree::kRoot, one.group);
    uint32_t node = under(namer.place(root, one.stack), one.leaf);
    if (node == root) node = builder.child(root, builder.frame({std::string(kNoStack)}));
    builder.add(node, weight);
  }
  return builder.finish();
}

std::string group_label(Grouping grouping, const Task& task, Cpu cpu) {
  if (grouping == Grouping::cpu) return cpu == Cpu::none ? "[no CPU]" : fmt::format("CPU {}", raw(cpu));
  if (grouping == Grouping::cgroup) return cgroup_label(task);
  const std::string_view name = task.comm.view().empty() ? "[no name]" : task.comm.view();
  return grouping == Grouping::task ? fmt::format("{} ({})", name, raw(task.tid)) : std::string(name);
}

std::optional<FlameFrame> shown_frame(const NamedFrame& frame, const ProfileOptions& options) {
  if (frame.in_kernel ? options.exclude_kernel : options.exclude_user) return std::nullopt;
  // CPU profiles keep tracing frames, because the time in a tracepoint's handler was really spent there.
  const bool is_of_cpu_time = options.kind == ProfileKind::on_cpu || options.kind == ProfileKind::running;
  if (!is_of_cpu_time && has_role(frame, FunctionRole::tracing)) return std::nullopt;
  if (options.hides_waiting && options.kind == ProfileKind::off_cpu &&
      has_role(frame, FunctionRole::waiting_machinery))
    return std::nullopt;
  return FlameFrame{frame.name, frame.module, frame.in_kernel ? FrameOrigin::kernel : FrameOrigin::user,
                    frame.file, frame.line};
}

}  // namespace kreel::analyzer
