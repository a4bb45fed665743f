#include "gui/session/session.h"

namespace kreel::gui {
namespace {

using namespace std::chrono_literals;
using timeline::length;

// After a pause this long between two moves, the view is added to the history.
constexpr auto kPause = 600ms;
constexpr Duration kAroundAnInstant = 1ms;

}  // namespace

Session::Session(SymbolOptions symbols, std::optional<timeline::SurveyCache> cache)
    : symbols_(std::move(symbols)),
      cache_(std::move(cache)),
      opener_(add_worker("Opening")),
      surveyor_(add_worker("Reading the tracks")),
      detail_loader_(add_worker("Loading details")),
      inspector_(add_worker("Looking up")),
      summarizer_(add_worker("Summing up the selection")),
      holder_(add_worker("Summing up the held range")),
      matcher_(add_worker("Searching")),
      cacher_(add_worker("Caching the tracks")) {}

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
  if (!state_.matches && !matcher_.is_busy()) start_matching();
  notify(Change::summary);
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

void Session::say(std::string notice) {
  notice_ = std::move(notice);
  notify(Change::notice);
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

TimeRange Session::selected_range() const {
  return {std::max(selection().range.begin, bounds().begin), std::min(selection().range.end, bounds().end)};
}

void Session::select(Selection selection) {
  if (selection == state_.selection) return;
  state_.selection = std::move(selection);
  summarizer_.abandon();
  state_.summary.reset();
  start_matching();
  notify(Change::selection);
}

void Session::select_range(TimeRange range) {
  Selection selection = state_.selection;
  selection.range = range;
  select(std::move(selection));
}

void Session::set_search(std::string text) {
  if (text == state_.search) return;
  // The error of a search, and the work that could still raise one, end with it.
  if (!state_.search.empty()) {
    inspector_.abandon();
    set_problem("");
  }
  state_.search = std::move(text);
  start_matching();
  notify(Change::search);
}

void Session::hold_selection() {
  const bool lets_go = state_.held == selection();
  holder_.abandon();
  state_.held = lets_go ? std::nullopt : std::optional(selection());
  state_.held_summary = lets_go ? nullptr : state_.summary;
  say(lets_go ? "No range is held any more."
              : "Held. Select another range, and the Range panel compares the two.");
  notify(Change::summary);
  notify(Change::picture);
}

void Session::replace_note(const std::optional<Annotation>& old, const std::optional<Annotation>& fresh) {
  std::vector<Annotation>& notes = state_.notes;
  if (old) std::erase(notes, *old);
  if (fresh) notes.push_back(*fresh);
  std::ranges::stable_sort(notes, {}, [](const Annotation& note) { return note.range.begin; });
  flag_notes();
  set_focus(fresh ? std::optional(focus_on(*fresh, origin())) : std::nullopt);
}

void Session::flag_notes() {
  std::vector<Flag> flags;
  for (const Annotation& note : state_.notes)
    flags.push_back({.label = note.text, .focus = focus_on(note, origin())});
  set_flags("notes", std::move(flags));
}

bool Session::has_unsaved_notes() const {
  return std::ranges::any_of(state_.notes, [&](const Annotation& note) {
    return std::ranges::count(state_.saved_notes, note) == 0;
  });
}

void Session::mark_saved(std::span<const Annotation> notes) {
  state_.saved_notes.insert(state_.saved_notes.end(), notes.begin(), notes.end());
}

std::span<const Flag> Session::flags_from(const std::string& source) const {
  const auto found = state_.flags.find(source);
  return found != state_.flags.end() ? std::span(found->second) : std::span<const Flag>();
}

void Session::set_flags(const std::string& source, std::vector<Flag> flags) {
  state_.flags[source] = std::move(flags);
  state_.flags_by_length.clear();
  for (const auto& [name, some] : state_.flags) {
    for (const Flag& flag : some) state_.flags_by_length.push_back(&flag);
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
