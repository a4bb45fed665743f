#include "analyzer/files/rewrite/annotate_stage.h"

#include "analyzer/results/time_ranges.h"

namespace kreel::analyzer {

void emit_annotation(const Annotation& annotation, TimeRange range, const EventType& type,
                     const std::function<void(const Event&)>& sink) {
  if (!range.touches(annotation.range.begin, annotation.range.end)) return;
  const TimeRange part = intersection(annotation.range, range);
  const std::string_view text = annotation.text;
  const std::array<uint64_t, 2> slots{0, static_cast<uint64_t>(length_of(part).count())};
  sink(note_event(part.begin, type, Task{}, {slots.data(), &text}));
}

Annotate::Annotate(std::vector<Annotation> annotations) : annotations_(std::move(annotations)) {
  std::ranges::stable_sort(annotations_, {}, [](const Annotation& one) { return one.range.begin; });
}

void Annotate::start(CopyPlan& plan) {
  copied_ = plan.range;
  if (!annotations_.empty()) type_.id = find_or_add_type(plan.info, type_);
}

void Annotate::write_until(Time time) {
  for (; written_ < annotations_.size() && annotations_[written_].range.begin <= time; ++written_)
    emit_annotation(annotations_[written_], copied_, type_,
                    [this](const Event& note) { Rewrite::on_event(note); });
}

void Annotate::on_event(const Event& event) {
  write_until(event.time);
  if (event.type->name != type_.name) Rewrite::on_event(event);
}

void Annotate::on_gap(const Gap& gap) {
  write_until(gap.begin);
  Rewrite::on_gap(gap);
}

void Annotate::on_time(Time watermark) {
  if (!std::exchange(has_begun_, true)) {
    copied_.begin = watermark;
    Rewrite::on_time(watermark);
  }
  write_until(watermark);
  Rewrite::on_time(watermark);
}

}  // namespace kreel::analyzer
