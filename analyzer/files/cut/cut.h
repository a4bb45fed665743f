// The copy stage that keeps part of a trace. The result is described as if less had been recorded. Where the
// description cannot say what was removed, a gap does, so no analysis takes a missing event for a fault.
#pragma once

#include "analyzer/files/cut/carried_notes.h"
#include "analyzer/files/cut/task_family.h"
#include "analyzer/files/rewrite/annotate_stage.h"
#include "analyzer/models/heap/freed_later.h"
#include "analyzer/models/scheduler/running_note.h"
#include "analyzer/replay/selection.h"
#include "format/recording/selectors/filter.h"

namespace kreel::analyzer {

struct CutOptions {
  Selection selection;
  std::vector<std::string> selectors;  // empty: every event
  // Keeps the scheduler events and memory frees of every task and CPU, as the recorder's presets do.
  bool keeps_context = false;
};

// Must be the first stage. One Cut can be used for several copies in turn.
class Cut final : public Rewrite {
 public:
  // `trace` is a file, and the source of the copy. Throws UsageError for a bad selector or CPU.
  Cut(const TraceReader& trace, CutOptions options);

  TimeRange range() const { return options_.selection.range; }
  void set_range(TimeRange range) { options_.selection.range = range; }

  void start(CopyPlan& plan) override;
  void on_event(const Event& event) override;
  void on_gap(const Gap& gap) override;
  void on_time(Time watermark) override;
  const Symbol* symbol(const Module& module, uint64_t offset) override;

 private:
  struct KeptType {
    std::vector<Filter> filters;  // an event must pass one; empty if the type is cut out
    std::string added_filter;     // the filters as text; empty if all events pass
    bool ignores_scope = false;
  };

  void choose_types();
  void describe(TraceInfo& info) const;
  bool is_of_other_cgroup(const Event& note);
  void pass_note(const Event& note);
  void begin();
  void end();

  const TraceReader& trace_;
  CutOptions options_;
  TaskFamily family_;
  std::vector<KeptType> types_;  // by TypeId

  Time first_{};
  Time last_{};
  std::optional<CarriedNotes> carried_;
  std::vector<FreedLater> freed_later_;
  std::vector<Annotation> annotations_;
  EventType annotation_type_ = make_annotation_type();
  EventType running_type_ = make_running_type();
  EventType freed_later_type_ = make_freed_later_type();
  CarriedNotes::Sink note_sink_ = [this](const Event& note) { pass_note(note); };
  bool has_begun_ = false;
  bool has_ended_ = false;
};

}  // namespace kreel::analyzer
