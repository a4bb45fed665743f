// The part of the Session that reads the trace in the background.
#include <sys/stat.h>

#include "analyzer/files/open/open_trace.h"
#include "format/base/error.h"
#include "gui/session/session.h"

namespace kreel::gui {
namespace {

using timeline::length;
using timeline::Survey;

// A survey that is made sooner than this is not worth its place in the cache.
constexpr auto kWorthCaching = std::chrono::seconds(1);

// Rejects pipes and devices: opening a pipe could block for ever, and a timeline reads its trace many times.
TraceReader open_seekable(std::span<const std::string> paths) {
  for (const std::string& path : paths) {
    struct stat file{};
    const bool is_stream =
        path == "-" || (::stat(path.c_str(), &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode));
    if (is_stream) throw Error(path + " is a pipe or a device; save the trace in a file, and open that");
  }
  return open_trace(paths);
}

// The size of all the files, and the time of the latest change. What cannot be read counts for nothing, and
// opening it then says why.
std::pair<uint64_t, std::filesystem::file_time_type> look_at_files(std::span<const std::string> paths) try {
  uint64_t size = 0;
  auto changed = std::filesystem::file_time_type::min();
  for (const std::string& path : paths) {
    for (const std::string& file : traces_in(path)) {
      std::error_code error;
      const uint64_t bytes = std::filesystem::file_size(file, error);
      size += error ? 0 : bytes;
      changed = std::max(changed, std::filesystem::last_write_time(file, error));
    }
  }
  return {size, changed};
} catch (const Error&) {
  return {};
}

}  // namespace

OpenTrace::OpenTrace(std::vector<std::string> files, SymbolOptions symbol_options)
    : paths(std::move(files)),
      path(paths.front()),
      file_size(look_at_files(paths).first),
      modified(look_at_files(paths).second),
      symbols(std::move(symbol_options)),
      reader(open_seekable(paths)),
      outline(reader),
      notes(read_annotations(reader)) {}

bool OpenTrace::has_changed() const { return look_at_files(paths) != std::pair(file_size, modified); }

void Session::open_all(const std::vector<std::string>& paths) {
  const auto work = [this, paths, symbols = symbols_](const timeline::Progress&) {
    return [this, trace = std::make_shared<const OpenTrace>(paths, symbols)] {
      take_trace(trace, {.view = trace->outline.range, .notes = trace->notes, .saved_notes = trace->notes});
    };
  };
  opener_.start(work, reporter());
}

// The old picture stays until the new one is whole, and the cache is not asked.
void Session::reload() {
  const auto work = [this, paths = trace_->paths, symbols = symbols_](const timeline::Progress& progress) {
    const auto trace = std::make_shared<const OpenTrace>(paths, symbols);
    return [this, trace, survey = std::make_shared<const Survey>(trace->reader, progress, symbols)] {
      State state = state_after_reload(*trace);
      state.survey = survey;
      state.tiles.set_whole(survey->tile);
      take_trace(trace, std::move(state));
      take_survey(survey);
      if (cache_) cache_->forget(trace->reader, trace->symbols);
    };
  };
  opener_.start(work, reporter());
}

Session::State Session::state_after_reload(const OpenTrace& trace) const {
  const TimeRange all = trace.outline.range;
  TimeRange shown = view();
  if (shown.end >= bounds().end)
    shown = shown == bounds() ? all : TimeRange{all.end - length(shown), all.end};
  State state{.is_reloaded = true,
              .view = timeline::confined(shown, all),
              .history = state_.history,
              .selection = selection(),
              .held = held(),
              .search = search(),
              .notes = state_.notes == trace_->notes ? trace.notes : state_.notes,
              .saved_notes = state_.saved_notes,
              .focus = focus()};
  state.saved_notes.insert(state.saved_notes.end(), trace.notes.begin(), trace.notes.end());
  // An inspection points into the old trace.
  if (state.focus) state.focus->inspection.reset();
  return state;
}

void Session::take_trace(std::shared_ptr<const OpenTrace> trace, State state) {
  for (Worker* worker : {&surveyor_, &detail_loader_, &inspector_, &summarizer_, &holder_, &matcher_})
    worker->abandon();
  // Keep the old trace and state alive: views point into them until they are notified.
  const auto old_trace = std::exchange(trace_, std::move(trace));
  const State old_state = std::exchange(state_, std::move(state));
  problem_.clear();
  if (survey() == nullptr) start_survey();
  notify(Change::trace);
  flag_notes();
}

void Session::start_survey() {
  const auto on_draft = [this](const std::shared_ptr<const Survey>& draft) {
    surveyor_.deliver_early([this, draft] {
      const auto old = std::exchange(state_.draft, draft);
      state_.tiles.set_draft(draft->tile);
      notify(Change::tracks);
    });
  };
  const auto work = [this, on_draft, trace = trace_, cache = cache_](const timeline::Progress& progress) {
    const auto began = std::chrono::steady_clock::now();
    std::shared_ptr<const Survey> survey = cache ? cache->load(trace->reader, trace->symbols) : nullptr;
    const bool is_new = survey == nullptr;
    if (is_new)
      survey = std::make_shared<const Survey>(trace->reader, progress, trace->symbols,
                                              timeline::SurveyLimits{}, on_draft);
    const bool is_kept = cache && is_new && std::chrono::steady_clock::now() - began > kWorthCaching;
    return [=, this] {
      take_survey(survey);
      const auto store = [=](const timeline::Progress&) {
        cache->store(trace->reader, trace->symbols, *survey);
        return [] {};
      };
      if (is_kept) cacher_.start(store, [](const std::string&) {});
    };
  };
  surveyor_.start(work, reporter());
}

void Session::take_survey(std::shared_ptr<const Survey> survey) {
  detail_loader_.abandon();
  const auto draft = std::exchange(state_.draft, nullptr);
  state_.survey = std::move(survey);
  state_.tiles.set_whole(state_.survey->tile);
  state_.last_request.reset();
  start_matching();
  notify(Change::tracks);
  notify(Change::survey);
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

void Session::summarize(Worker& worker, const Selection& selection,
                        std::shared_ptr<const timeline::RangeSummary> State::* result) {
  if (state_.*result || worker.is_busy()) return;
  const auto work = [this, selection, result, trace = trace_](const timeline::Progress& progress) {
    return [this, result,
            summary = std::make_shared<const timeline::RangeSummary>(trace->reader, selection, trace->symbols,
                                                                     progress)] {
      state_.*result = summary;
      notify(Change::summary);
    };
  };
  worker.start(work, reporter());
}

void Session::want_summary() {
  summarize(summarizer_, selection(), &State::summary);
  if (held()) summarize(holder_, *held(), &State::held_summary);
}

void Session::start_matching() {
  matcher_.abandon();
  state_.matches.reset();
  const auto work = [this, trace = trace_, survey = state_.survey,
                     query = query()](const timeline::Progress& progress) {
    return [this, matches = std::make_shared<const timeline::Matches>(find_matches(
                      trace->reader, query, survey ? survey->tile->threads.get() : nullptr, progress))] {
      state_.matches = matches;
      notify(Change::matches);
    };
  };
  if (!search().empty()) matcher_.start(work, reporter());
  notify(Change::matches);
}

}  // namespace kreel::gui
