#pragma once

#include "analyzer/files/rewrite/rewrite.h"
#include "analyzer/models/annotations/annotations.h"

namespace kreel::analyzer {

// The copy stage that replaces a trace's annotations with these. Each is cut to the range that is copied.
class Annotate final : public Rewrite {
 public:
  explicit Annotate(std::vector<Annotation> annotations);

  void start(CopyPlan& plan) override;
  void on_event(const Event& event) override;
  void on_gap(const Gap& gap) override;
  void on_time(Time watermark) override;

 private:
  void write_until(Time time);

  std::vector<Annotation> annotations_;
  size_t written_ = 0;
  EventType type_ = make_annotation_type();
  TimeRange copied_;
  bool has_begun_ = false;
};

// Passes on one event of the type make_annotation_type(), for the part of the annotation that is in `range`.
// Passes on nothing if no part is.
void emit_annotation(const Annotation& annotation, TimeRange range, const EventType& type,
                     const std::function<void(const Event&)>& sink);

}  // namespace kreel::analyzer
