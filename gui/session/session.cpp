#include "gui/session/session.h"

#include <sys/stat.h>

#include "analyzer/files/open/open_trace.h"
#include "format/base/error.h"

namespace kreel::gui {
namespace {

using namespace std::chrono_literals;
using timeline::length;

// After a pause this long between two moves, the view is added to the history.
constexpr auto kPause = 600ms;
constexpr Duration kAroundAnInstant = 1ms;

// Rejects pipes and devices: opening a pipe could block for ever, and a timeline reads its trace many times.
TraceReader open_seekable(const std::string& path) {
  struct stat file{};
  const bool is_stream =
      path == "-" || (::stat(path.c_str(), &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode));
  if (is_stream) throw Error(path + " is a pipe or a device; save the trace in a file, and open that");
  return open_trace(path);
}

// The first lane in which no flag overlaps `range`, or else the last lane.
int free_lane(const std::vector<const Flag*>& placed, TimeRange range) {
  constexpr int kLastLane = 2;
  const auto is_taken = [&](int lane) {
    return std::ranges::any_of(placed, [&](const Flag* flag) {
      return flag->lane == lane && range.touches(flag->focus.range->begin, flag->focus.range->end);
    });
  };
  int lane = 0;
  while (lane < kLastLane && is_taken(lane)) ++lane;
  return lane;
}

}  // namespace

OpenTrace::OpenTrace(std::string file, SymbolOptions symbol_options)
    : path(std::move(file)),
      symbols(std::move(symbol_options)),
      reader(open_seekable(path)),
      outline(reader) {}

Session::Session(SymbolOptions symbols)
    : symbols_(std::move(symbols)),
      opener_(add_worker("Opening")),
      surveyor_(add_worker("Reading the tracks")),
      detail_loader_(add_worker("Loading details")),
      inspector_(add_worker("Looking up")) {}

void Session::on(std::initializer_list<Change> changes, const std::function<void()>& handler) {
  for (const Change change : changes) handlers_.emplace(change, handler);
}

void Session::notify(Change change) const {
  for (auto [handler, end] = handlers_.equal_range(change); handler != end; ++handler) handler->second();
}

Worker& Session::add_worker(std::string activity) {
  return workers_.emplace_back(std::move(activity), [this] { notify(Change::work); });
}

const Worker* Session::busy_worker() const {
  const auto busy = std::ranges::find_if(workers_, &Worker::is_busy);
  return busy != workers_.end() ? &*busy : nullptr;
}

void Session::cancel_work() {
  for (Worker& worker : workers_) worker.cancel();
}

void Session::retry() {
  set_problem("");
  if (!trace_) return;
  state_.last_request.reset();
  if (survey() == nullptr && !surveyor_.is_busy()) start_survey();
  notify(Change::retry);
  notify(Change::picture);
}

Worker::Failed Session::reporter() {
  return [this](const std::string& why) { set_problem(why); };
}

void Session::set_problem(std::string problem) {
  problem_ = std::move(problem);
  notify(Change::problem);
}

void Session::open(const std::string& path) {
  const auto work = [this, path, symbols = symbols_](const timeline::Progress&) {
    return [this, trace = std::make_shared<const OpenTrace>(path, symbols)] {
      detail_loader_.abandon();
      inspector_.abandon();
      // Keep the old trace and state alive: views point into them until they are notified.
      const auto old_trace = std::exchange(trace_, trace);
      const State old_state = std::exchange(state_, State{.view = trace->outline.range});
      problem_.clear();
      start_survey();
      notify(Change::trace);
    };
  };
  opener_.start(work, reporter());
}

void Session::start_survey() {
  const auto work = [this, trace = trace_](const timeline::Progress& progress) {
    return
        [this, survey = std::make_shared<const timeline::Survey>(trace->reader, progress, trace->symbols)] {
          detail_loader_.abandon();
          state_.survey = survey;
          state_.tiles.set_whole(survey->tile);
          state_.last_request.reset();
          notify(Change::survey);
        };
  };
  surveyor_.start(work, reporter());
}

void Session::set_view(TimeRange range) {
  state_.view = timeline::confined(range, bounds());
  notify(Change::view);
}

void Session::move_view(TimeRange range) {
  if (timeline::confined(range, bounds()) == view()) return;
  const auto now = std::chrono::steady_clock::now();
  if (now - std::exchange(state_.last_move, now) > kPause) state_.history.leave(view());
  set_view(range);
}

void Session::jump_to(TimeRange range) {
  state_.last_move = {};
  move_view(range);
  state_.last_move = {};
}

void Session::zoom_to(TimeRange range) {
  const Duration around = std::min(kAroundAnInstant, length(view()) / 8);
  jump_to(range.begin < range.end ? timeline::framed(range)
                                  : TimeRange{range.begin - around, range.begin + around});
}

void Session::go_through_history(bool forward) {
  state_.last_move = {};
  set_view(forward ? state_.history.forward(view()) : state_.history.back(view()));
}

void Session::load_details(const timeline::Viewport& view, std::span<const timeline::ThreadId> shown,
                           std::vector<timeline::ThreadId> near) {
  const auto request = state_.tiles.missing(view, shown, std::move(near), density());
  if (!request) {
    if (detail_loader_.is_busy()) state_.last_request.reset();
    return detail_loader_.abandon();
  }
  const auto& last = state_.last_request;
  // Let a running read finish if it covers the view. Otherwise no details would appear during a long pan.
  const bool will_help = detail_loader_.is_busy() && last->range.begin <= view.range.begin &&
                         view.range.end <= last->range.end &&
                         length(last->range) <= length(request->range) * 4;
  if (will_help || request == last) return;
  state_.last_request = request;
  const auto work = [this, trace = trace_, survey = state_.survey,
                     request](const timeline::Progress& progress) {
    timeline::TrackTile tile =
        read_tile(trace->reader, *request, survey ? survey->tile.get() : nullptr, progress);
    return [this, shared = std::make_shared<const timeline::TrackTile>(std::move(tile))] {
      state_.tiles.add(shared);
      notify(Change::picture);
    };
  };
  detail_loader_.start(work, reporter());
}

TimeRange Session::selected_range() const {
  return {std::max(selection().range.begin, bounds().begin), std::min(selection().range.end, bounds().end)};
}

void Session::select(Selection selection) {
  if (selection == state_.selection) return;
  state_.selection = std::move(selection);
  notify(Change::selection);
}

void Session::select_range(TimeRange range) {
  Selection selection = state_.selection;
  selection.range = range;
  select(std::move(selection));
}

void Session::set_search(std::string text) {
  if (text == state_.search) return;
  state_.search = std::move(text);
  notify(Change::search);
}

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
  if (!state_.focus || !state_.focus->range || follow == Follow::stay) return;
  const TimeRange range = *state_.focus->range;
  if (follow == Follow::zoom) return zoom_to(range);
  bring_into_view(state_.focus->inspection ? state_.focus->inspection->time : range.begin);
}

void Session::bring_into_view(Time time) {
  const Duration half = length(view()) / 2, rim = half / 16;
  if (time < view().begin + rim || time > view().end - rim)
    move_view({time - half, time - half + length(view())});
}

void Session::find(Finder finder, Follow follow, std::vector<timeline::Wakeup> followed) {
  const auto work = [=, this, trace = trace_, survey = state_.survey](const timeline::Progress& progress) {
    const timeline::Inspector inspector(trace->reader, survey ? survey->tile.get() : nullptr, progress,
                                        trace->symbols);
    return [=, this, found = finder(inspector)] {
      if (found && (found->span || found->event)) {
        take_focus(focus_on(*found, origin()), follow, followed);
      } else if (follow == Follow::stay) {
        take_focus(std::nullopt, follow, {});
      }
    };
  };
  inspector_.start(work, reporter());
}

void Session::inspect(timeline::Place place, Time time, Duration reach, bool prefers_event) {
  find(
      [=](const timeline::Inspector& inspector) {
        return prefers_event ? inspector.event_at(place, time, reach) : inspector.span_at(place, time, reach);
      },
      Follow::stay);
}

void Session::step(bool forward) {
  timeline::Inspection from{.time = forward ? view().begin : view().end};
  if (focus() && focus()->range)
    from = focus()->inspection.value_or(timeline::Inspection{focus()->place, focus()->range->begin});
  find([=, query = query()](
           const timeline::Inspector& inspector) { return inspector.step(from, forward, query); },
       Follow::show);
}

bool Session::can_follow_waker() const {
  return focus() && focus()->inspection && focus()->inspection->wakeup;
}

void Session::follow_waker() {
  if (!can_follow_waker()) return;
  const timeline::Wakeup& wakeup = *focus()->inspection->wakeup;
  // For a wakeup from an interrupt, show the event itself. The interrupted task is not the cause.
  const auto finder = [wakeup](const timeline::Inspector& inspector) {
    if (wakeup.source != WakeSource::task) return inspector.event_at({.cpu = wakeup.cpu}, wakeup.time, {});
    return inspector.span_at({.tid = wakeup.waker.tid}, wakeup.time);
  };
  find(finder, Follow::show, wakeups());
}

std::span<const Flag> Session::flags_from(const std::string& source) const {
  const auto found = state_.flags.find(source);
  return found != state_.flags.end() ? std::span(found->second) : std::span<const Flag>();
}

void Session::set_flags(const std::string& source, std::vector<Flag> flags) {
  state_.flags[source] = std::move(flags);
  state_.flags_by_length.clear();
  for (auto& [name, some] : state_.flags) {
    for (Flag& flag : some) {
      flag.lane = free_lane(state_.flags_by_length, *flag.focus.range);
      state_.flags_by_length.push_back(&flag);
    }
  }
  std::ranges::stable_sort(state_.flags_by_length, std::greater{},
                           [](const Flag* flag) { return length(*flag->focus.range); });
  notify(Change::picture);
}

void Session::set_theme(const Theme& theme) {
  theme_ = &theme;
  theme.apply();
  notify(Change::picture);
}

const WallClock* Session::ruler_clock() const {
  const WallClock& clock = trace_->reader.info().wall_clock;
  return has_wall_clock_ruler_ && clock.unix_ns != 0 ? &clock : nullptr;
}

void Session::set_wall_clock_ruler(bool is_on) {
  has_wall_clock_ruler_ = is_on;
  notify(Change::picture);
}

}  // namespace kreel::gui
