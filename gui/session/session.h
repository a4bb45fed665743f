// The open trace and the state that all views share: the visible range, selection, search, focus and notes.
// Views change the state here and are notified of changes from here. No view knows about another.
#pragma once

#include <deque>
#include <map>

#include "analyzer/timeline/outline.h"
#include "analyzer/timeline/survey_cache.h"
#include "analyzer/timeline/tile_cache.h"
#include "gui/look/analyzer_names.h"
#include "gui/look/theme.h"
#include "gui/session/focus.h"
#include "gui/session/worker.h"

namespace kreel::gui {

// Shared with workers, and never changed.
struct OpenTrace {
  OpenTrace(std::vector<std::string> files, SymbolOptions symbol_options);

  // Whether the file is no longer as it was when it was opened.
  bool has_changed() const;

  std::vector<std::string> paths;  // files and folders of one host
  std::string path;                // the first of them
  uint64_t file_size = 0;          // on disk, before it was unpacked or imported
  std::filesystem::file_time_type modified;
  SymbolOptions symbols;
  TraceReader reader;
  timeline::Outline outline;
  std::vector<Annotation> notes;
};

enum class Change : uint8_t {
  trace,   // a trace was opened, which resets all other state unless it was only reloaded
  tracks,  // a draft of the survey has come, or the survey itself
  survey,
  view,
  selection,  // the range, or the filter
  summary,    // of the selection, or of the one that is held
  search,
  matches,
  focus,
  path,
  picture,  // anything else that is drawn: tiles, flags, the palette, the ruler
  problem,
  notice,
  work,
  retry,  // cancelled or failed work should start again
};

// How the timeline follows a new focus: not at all, to its row, also to its time, or by zooming to that.
enum class Follow : uint8_t { stay, reveal, show, zoom };

// Must outlive its views. Call all of its methods on the GUI thread.
class Session {
 public:
  // `symbols` apply to every trace that is opened.
  explicit Session(SymbolOptions symbols = {}, std::optional<timeline::SurveyCache> cache = {});

  void on(std::initializer_list<Change> changes, const std::function<void()>& handler);
  Worker& add_worker(std::string activity);
  // Null if all are idle.
  const Worker* busy_worker() const;
  void cancel_work();
  void retry();

  // Opens a trace in the background. If that fails, the current trace stays open and problem() says why.
  void open(const std::string& path) { open_all({path}); }
  void open_all(const std::vector<std::string>& paths);
  // Reads the file again, and keeps the view, the selection, the search and the notes. A view of the end
  // moves on to the new end.
  void reload();
  bool is_reloaded() const { return state_.is_reloaded; }
  // Null until a trace has been opened.
  const std::shared_ptr<const OpenTrace>& trace() const { return trace_; }
  const timeline::Survey* survey() const { return state_.survey.get(); }
  // The survey, or until then its latest draft. May be null.
  const timeline::Survey* tracks() const { return state_.survey ? survey() : state_.draft.get(); }
  TimeRange bounds() const { return trace_->outline.range; }
  Time origin() const { return bounds().begin; }
  const timeline::Density& density() const {
    return survey() != nullptr ? survey()->density : trace_->outline.density;
  }

  const std::string& problem() const { return problem_; }
  void set_problem(std::string problem);
  // A passing message, such as why a key did nothing.
  const std::string& notice() const { return notice_; }
  void say(std::string notice);

  TimeRange view() const { return state_.view; }
  // Small moves in quick succession are one step of the history.
  void move_view(TimeRange range);
  void jump_to(TimeRange range);
  // Shows `range` with a margin around it. The range may be an instant.
  void zoom_to(TimeRange range);
  void go_through_history(bool forward);

  const timeline::TileCache& tiles() const { return state_.tiles; }
  // Starts reading a more detailed tile if this view needs one.
  void load_details(const timeline::Viewport& view, std::span<const timeline::ThreadId> shown,
                    std::vector<timeline::ThreadId> near);

  const Selection& selection() const { return state_.selection; }
  bool has_range() const { return selection().range != TimeRange{}; }
  // The part of the trace that is in the selected range.
  TimeRange selected_range() const;
  void select(Selection selection);
  // A default TimeRange selects the whole trace.
  void select_range(TimeRange range);
  // Null until want_summary() has been called for this selection, and its work is done.
  const timeline::RangeSummary* summary() const { return state_.summary.get(); }
  void want_summary();
  // Keeps the selection, to compare others with it. If it is the one that is held already, lets it go.
  void hold_selection();
  const std::optional<Selection>& held() const { return state_.held; }
  const timeline::RangeSummary* held_summary() const { return state_.held_summary.get(); }

  const std::string& search() const { return state_.search; }
  void set_search(std::string text);
  // Null without a search, and while it runs.
  const timeline::Matches* matches() const { return state_.matches.get(); }
  timeline::EventQuery query() const {
    return {.selection = selection(), .search = search(), .symbols = symbols_};
  }

  const std::optional<Focus>& focus() const { return state_.focus; }
  // The wakeups that the user followed back to reach the focus, and then the focus's own wakeup.
  const std::vector<timeline::Wakeup>& wakeups() const { return state_.wakeups; }
  // Whether the timeline should bring the focus's row into view.
  bool reveals_focus() const { return state_.reveals_focus; }
  void set_focus(std::optional<Focus> focus, Follow follow = Follow::stay);
  void inspect(const timeline::Spot& spot, Follow follow = Follow::stay);
  void inspect_longest(timeline::Place place);
  void step(bool forward);
  bool can_follow_waker() const;
  void follow_waker();
  // Finds the critical path of the focus's thread in the focus's time.
  void find_path();
  const std::optional<timeline::CriticalPath>& path() const { return state_.path; }
  void clear_path();

  // In time order.
  const std::vector<Annotation>& notes() const { return state_.notes; }
  // Either may be unset, to only add or only remove a note.
  void replace_note(const std::optional<Annotation>& old, const std::optional<Annotation>& fresh);
  // Whether any note is neither in the open trace nor in a copy that has been saved.
  bool has_unsaved_notes() const;
  void mark_saved(std::span<const Annotation> notes);

  // The longest first, so that none is drawn over a shorter one.
  const std::vector<const Flag*>& flags() const { return state_.flags_by_length; }
  // The flags of one source, in the order that set_flags() received them.
  std::span<const Flag> flags_from(const std::string& source) const;
  void set_flags(const std::string& source, std::vector<Flag> flags);

  const Theme& theme() const { return *theme_; }
  void set_theme(const Theme& theme);
  // Null if the ruler counts from the trace's start.
  const WallClock* ruler_clock() const;
  void set_wall_clock_ruler(bool is_on);

 private:
  // It may fill in the wakeups that it has followed.
  using Finder = std::function<std::optional<timeline::Inspection>(const timeline::Inspector&,
                                                                   std::vector<timeline::Wakeup>&)>;

  // The state that is reset when another trace is opened.
  struct State {
    bool is_reloaded = false;
    std::shared_ptr<const timeline::Survey> survey, draft;
    timeline::TileCache tiles;
    std::optional<timeline::TileRequest> last_request;
    TimeRange view;
    timeline::ViewHistory history;
    std::chrono::steady_clock::time_point last_move;
    Selection selection;
    std::optional<Selection> held;
    std::shared_ptr<const timeline::RangeSummary> summary, held_summary;
    std::string search;
    std::shared_ptr<const timeline::Matches> matches;
    std::vector<Annotation> notes, saved_notes;
    std::optional<Focus> focus;
    std::optional<timeline::CriticalPath> path;
    std::vector<timeline::Wakeup> wakeups;
    bool reveals_focus = false;
    std::map<std::string, std::vector<Flag>> flags;
    std::vector<const Flag*> flags_by_length;
  };

  void notify(Change change) const;
  void take_trace(std::shared_ptr<const OpenTrace> trace, State state);
  State state_after_reload(const OpenTrace& trace) const;
  void start_survey();
  void take_survey(std::shared_ptr<const timeline::Survey> survey);
  void summarize(Worker& worker, const Selection& selection,
                 std::shared_ptr<const timeline::RangeSummary> State::* result);
  void start_matching();
  void flag_notes();
  void set_view(TimeRange range);
  void bring_into_view(Time time);
  // If nothing is found, says `otherwise`.
  void find(Finder finder, Follow follow, std::string otherwise = {});
  void take_focus(std::optional<Focus> focus, Follow follow, std::vector<timeline::Wakeup> followed);
  Worker::Failed reporter();

  SymbolOptions symbols_;
  std::optional<timeline::SurveyCache> cache_;
  std::multimap<Change, std::function<void()>> handlers_;
  std::shared_ptr<const OpenTrace> trace_;
  State state_;
  std::string problem_, notice_;
  const Theme* theme_ = &Theme::light();
  bool has_wall_clock_ruler_ = false;
  std::deque<Worker> workers_;
  Worker &opener_, &surveyor_, &detail_loader_, &inspector_, &summarizer_, &holder_, &matcher_, &cacher_;
};

}  // namespace kreel::gui
