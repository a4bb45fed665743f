// The part of the Session that moves the focus.
#include "gui/session/session.h"

namespace kreel::gui {
namespace {

using timeline::Inspection;
using timeline::Inspector;
using timeline::length;

// A finding or a table's row has not been looked up yet, and a call has many spans. Their longest wait is
// meant.
Inspection wait_of(const Focus& focus, const Inspector& inspector) {
  if (focus.inspection && focus.inspection->span) return *focus.inspection;
  return inspector.longest_in({.tid = focus.place.tid}, {focus.range->begin, focus.range->end + Duration{1}});
}

}  // namespace

void Session::set_focus(std::optional<Focus> focus, Follow follow) {
  inspector_.abandon();
  take_focus(std::move(focus), follow, {});
}

void Session::take_focus(std::optional<Focus> focus, Follow follow, std::vector<timeline::Wakeup> followed) {
  if (focus && focus->inspection && focus->inspection->wakeup) followed.push_back(*focus->inspection->wakeup);
  state_.wakeups = std::move(followed);
  state_.focus = std::move(focus);
  state_.reveals_focus = follow != Follow::stay;
  notify(Change::focus);
  if (!state_.focus || !state_.focus->range || follow < Follow::show) return;
  const TimeRange range = *state_.focus->range;
  if (follow == Follow::zoom) return zoom_to(range);
  bring_into_view(state_.focus->inspection ? state_.focus->inspection->time : range.begin);
}

void Session::bring_into_view(Time time) {
  const Duration half = length(view()) / 2, rim = half / 16;
  if (time < view().begin + rim || time > view().end - rim)
    move_view({time - half, time - half + length(view())});
}

void Session::find(Finder finder, Follow follow, std::string otherwise) {
  const auto work = [=, this, trace = trace_, survey = state_.survey ? state_.survey : state_.draft](
                        const timeline::Progress& progress) {
    const Inspector inspector(trace->reader, survey ? survey->tile.get() : nullptr, progress, trace->symbols);
    std::vector<timeline::Wakeup> followed;
    return [=, this, found = finder(inspector, followed)] {
      if (found && found->has_found()) return take_focus(focus_on(*found, origin()), follow, followed);
      if (follow == Follow::stay) take_focus(std::nullopt, follow, {});
      if (!otherwise.empty()) say(otherwise);
    };
  };
  inspector_.start(work, reporter());
}

void Session::inspect(const timeline::Spot& spot, Follow follow) {
  find([spot](const Inspector& inspector, auto& /*followed*/) { return inspector.at(spot); }, follow);
}

void Session::inspect_longest(timeline::Place place) {
  find([place, range = view()](const Inspector& inspector,
                               auto& /*followed*/) { return inspector.longest_in(place, range); },
       Follow::show, "This track has nothing in view.");
}

void Session::step(bool forward) {
  Inspection from{.time = forward ? view().begin : view().end};
  if (focus() && focus()->range)
    from = focus()->inspection.value_or(Inspection{focus()->place, focus()->range->begin});
  find([=, query = query()](const Inspector& inspector,
                            auto& /*followed*/) { return inspector.step(from, forward, query); },
       Follow::show, forward ? "There is no later one." : "There is no earlier one.");
}

bool Session::can_follow_waker() const { return focus() && focus()->range && focus()->place.is_thread(); }

void Session::follow_waker() {
  if (!can_follow_waker()) return say("First pick a thread's wait, or a finding about one.");
  const auto finder = [from = *focus(), earlier = wakeups()](const Inspector& inspector,
                                                             auto& followed) -> std::optional<Inspection> {
    const std::optional<timeline::Wakeup> wakeup = wait_of(from, inspector).wakeup;
    if (!wakeup) return std::nullopt;
    followed = from.inspection && from.inspection->wakeup ? earlier : std::vector{*wakeup};
    // For a wakeup from an interrupt, show the event itself. The interrupted task is not the cause.
    if (wakeup->source != WakeSource::task) return inspector.event_at({.cpu = wakeup->cpu}, wakeup->time, {});
    return inspector.span_at({.tid = wakeup->waker.tid}, wakeup->time, Duration{1});
  };
  find(finder, Follow::show, "The trace does not show what woke this thread.");
}

void Session::find_path() {
  if (!can_follow_waker()) return say("First pick a thread's wait or call, or a finding about one.");
  if (survey() == nullptr) return say("The critical path needs all tracks, which are still being read.");
  const auto work = [this, trace = trace_, survey = state_.survey,
                     from = *focus()](const timeline::Progress& progress) {
    const timeline::TrackTile& whole = *survey->tile;
    const timeline::ThreadId waiter = whole.threads->find(from.place.tid, from.range->end);
    timeline::CriticalPath path;
    if (waiter != timeline::ThreadId::none)
      path = find_critical_path(trace->reader, whole, waiter, *from.range, progress);
    return [this, survey, path] {
      if (path.steps.empty()) return say("The trace does not show what this thread did then.");
      state_.path = path;
      notify(Change::path);
      take_focus(focus_on(path, *survey->tile->threads), Follow::zoom, {});
    };
  };
  inspector_.start(work, reporter());
}

void Session::clear_path() {
  state_.path.reset();
  notify(Change::path);
}

}  // namespace kreel::gui
