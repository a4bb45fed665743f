// Builds a profile from the stacks of any events, weighted by their count or by a field.
#include <fmt/core.h>

#include "analyzer/analyses/profile/profiler_kinds.h"
#include "analyzer/analyses/profile/stack_weights.h"
#include "analyzer/replay/chosen_events.h"
#include "format/base/error.h"
#include "format/base/strings.h"
#include "format/base/units.h"
#include "format/recording/selectors/filter_syntax.h"

namespace kreel::analyzer {
namespace {

WeightUnit unit_of(std::string_view field) {
  if (field.empty()) return WeightUnit::events;
  if (field.find("bytes") != std::string_view::npos) return WeightUnit::bytes;
  return field == "runtime" || field == "delay" || field.ends_with("_ns") ? WeightUnit::nanoseconds
                                                                          : WeightUnit::count;
}

const Field* find_weight(const EventType& type, const std::string& name) {
  if (type.find_field(name) == nullptr) throw UsageError("--weight: " + unknown_field_message(type, name));
  if (type.find_integer(name) == nullptr)
    throw UsageError(fmt::format("--weight: the field '{}' of {} is not a number", name, type.name));
  return type.find_integer(name);
}

// A counter's sample stands for `period` events. A clock's period is a constant time, so it is not used.
const Field* find_period(const EventType& type) {
  const bool is_counter = type.source != EventSource::tracepoint && type.source != EventSource::probe;
  return is_counter && !type.name.ends_with("-clock") ? type.find_integer(sample_field::kPeriod) : nullptr;
}

class EventProfiler final : public Profiler {
 public:
  EventProfiler(Replay& replay, const ProfileOptions& options)
      : options_(options), weights_(replay, options_) {
    const std::vector<ChosenType> types = choose_types(replay.info(), options.selectors);
    for (const ChosenType& chosen : types)
      subscribe(replay, chosen,
                types.size() > 1 ? weights_.label("[" + chosen.type->name + "]") : LabelId::none);
  }

  Profile profile() override {
    const std::string& field = options_.weight_field;
    Profile profile{.title = (field.empty() ? "" : field + " of ") + join(options_.selectors, ","),
                    .unit = unit_of(field),
                    .is_grouped = options_.grouping != Grouping::none,
                    .tree = weights_.tree()};
    if (!without_stacks_.empty())
      profile.warnings.push_back(
          {WarningCode::no_stacks,
           "recorded without stacks: " + join(without_stacks_, ", ") + "; record with -g"});
    if (negatives_ > 0)
      profile.warnings.push_back(
          {WarningCode::left_out,
           fmt::format("left out: {} whose {} is negative", format_count(negatives_, "event"), field)});
    return profile;
  }

  void clear() override {
    weights_.clear();
    negatives_ = 0;
  }

 private:
  void subscribe(Replay& replay, const ChosenType& chosen, LabelId leaf) {
    const EventType& type = *chosen.type;
    const std::string& name = options_.weight_field;
    const Field* field = name.empty() ? find_period(type) : find_weight(type, name);
    if (type.is_sample() && !type.attributes.has("stack")) without_stacks_.push_back(type.name);
    FieldsRead fields{field};
    for (const Filter& filter : chosen.filters) filter.list_fields(fields);
    const auto add = [this, &replay, chosen, field, leaf](const Event& event) {
      if (!replay.selection().has(event) || !chosen.passes(event)) return;
      if (field != nullptr && field->is_signed && event.record.signed_integer(*field) < 0) {
        ++negatives_;
        return;
      }
      weights_.add({replay.stacks().keep(event.stack), weights_.group_of(*event.task, event.cpu), leaf},
                   field != nullptr ? event.record.integer(*field) : 1);
    };
    replay.on(type, fields, add, Edges::include);
  }

  ProfileOptions options_;
  StackWeights weights_;
  std::vector<std::string> without_stacks_;
  uint64_t negatives_ = 0;
};

}  // namespace

std::unique_ptr<Profiler> make_event_profiler(Replay& replay, const ProfileOptions& options) {
  return std::make_unique<EventProfiler>(replay, options);
}

}  // namespace kreel::analyzer
