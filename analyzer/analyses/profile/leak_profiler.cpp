// Builds a profile from the stacks that kmemleak finds, weighted by how much they leaked.
#include "analyzer/analyses/profile/profiler_kinds.h"
#include "analyzer/analyses/profile/stack_weights.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

class LeakProfiler final : public Profiler {
 public:
  LeakProfiler(Replay& replay, const ProfileOptions& options)
      : options_(options), tracker_(replay.model<LeakTracker>(options.leaks)) {}

  Profile profile() override {
    const LeakSummary summary = tracker_.summarize();
    Profile profile{
        .title = summary.sample_one_in > 1 ? "Memory never freed (estimate)" : "Memory never freed",
        .unit = summary.has_sizes ? WeightUnit::bytes : WeightUnit::objects,
        .warnings = summary.warnings};
    FlameTreeBuilder builder;
    uint64_t uncertain = 0, unsized = 0;
    const auto add = [&](const Leak& leak) {
      builder.add(place(builder, leak), summary.has_sizes ? leak.bytes : leak.objects);
      if (summary.has_sizes && leak.bytes == 0) unsized += leak.objects;
    };
    for (const Leak& leak : summary.leaks) add(leak);
    for (const Leak& leak : summary.uncertain) {
      if (options_.includes_uncertain) add(leak);
      uncertain += options_.includes_uncertain ? 0 : leak.objects;
    }
    profile.tree = builder.finish();
    if (uncertain > 0) {
      profile.warnings.push_back(
          {WarningCode::left_out,
           "left out: " + format_count(uncertain, "object") +
               " without a free, but not proved to leak; see --uncertain or 'kreel kmemleak'"});
    }
    if (unsized > 0)
      profile.warnings.push_back(
          {WarningCode::left_out, "left out: " + format_count(unsized, "object") + " without a size"});
    return profile;
  }

  void clear() override {}

 private:
  uint32_t place(FlameTreeBuilder& builder, const Leak& leak) const {
    uint32_t node = FlameTree::kRoot;
    if (leak.doubt != Doubt::none)
      node = builder.child(node, builder.frame({"[uncertain: " + std::string(to_string(leak.doubt)) + "]"}));
    const uint32_t root = node;
    for (auto frame = leak.stack.rbegin(); frame != leak.stack.rend(); ++frame) {
      if (const auto shown = shown_frame(*frame, options_)) node = builder.child(node, builder.frame(*shown));
    }
    return node != root ? node : builder.child(node, builder.frame({std::string(kNoStack)}));
  }

  ProfileOptions options_;
  LeakTracker& tracker_;
};

}  // namespace

std::unique_ptr<Profiler> make_leak_profiler(Replay& replay, const ProfileOptions& options) {
  return std::make_unique<LeakProfiler>(replay, options);
}

}  // namespace kreel::analyzer
