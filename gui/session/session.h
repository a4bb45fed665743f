// The open trace and the state that all views share: the visible range, selection, filter, search and focus.
// Views change the state here and are notified of changes from here. No view knows about another.
#pragma once

#include <deque>
#include <map>

#include "analyzer/timeline/outline.h"
#include "analyzer/timeline/survey.h"
#include "analyzer/timeline/tile_cache.h"
#include "gui/look/analyzer_names.h"
#include "gui/look/theme.h"
#include "gui/session/focus.h"
#include "gui/session/worker.h"

namespace kreel::gui {

// Shared with workers, and never changed.
struct OpenTrace {
  OpenTrace(std::string file, SymbolOptions symbol_options);

  std::string path;
  SymbolOptions symbols;
  TraceReader reader;
  timeline::Outline outline;
};

enum class Change : uint8_t {
  trace,  // a new trace was opened, which resets all other state
  survey,
  view,
  selection,  // the range, or the filter
  search,
  focus,
  picture,  // anything else that is drawn: tiles, flags, the palette, the ruler
  problem,
  work,
  retry,  // cancelled or failed work should start again
};

// How the timeline follows a new focus.
enum class Follow : uint8_t { stay, show, zoom };

// Must outlive its views. Call all of its methods on the GUI thread.
class Session {
 public:
  // `symbols` apply to every trace that is opened.
  explicit Session(SymbolOptions symbols = {});

  void on(std::initializer_list<Change> changes, const std::function<void()>& handler);
  Worker& add_worker(std::string activity);
  // Null if all are idle.
  const Worker* busy_worker() const;
  void cancel_work();
  void retry();

  // Opens a trace in the background. If that fails, the current trace stays open and problem() says why.
  void open(const std::string& path);
  // Null until a trace has been opened.
  const std::shared_ptr<const OpenTrace>& trace() const { return trace_; }
  const timeline::Survey* survey() const { return state_.survey.get(); }
  TimeRange bounds() const { return trace_->outline.range; }
  Time origin() const { return bounds().begin; }
  const timeline::Density& density() const {
    return survey() != nullptr ? survey()->density : trace_->outline.density;
  }

  const std::string& problem() const { return problem_; }
  void set_problem(std::string problem);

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
  const std::string& search() const { return state_.search; }
  void set_search(std::string text);
  timeline::EventQuery query() const {
    return {.selection = selection(), .search = search(), .symbols = symbols_};
  }

  const std::optional<Focus>& focus() const { return state_.focus; }
  // The wakeups that the user followed back to reach the focus, and then the focus's own wakeup.
  const std::vector<timeline::Wakeup>& wakeups() const { return state_.wakeups; }
  // Whether the timeline should bring the focus's row into view.
  bool reveals_focus() const { return state_.reveals_focus; }
  void set_focus(std::optional<Focus> focus, Follow follow = Follow::stay);
  void inspect(timeline::Place place, Time time, Duration reach, bool prefers_event);
  void step(bool forward);
  bool can_follow_waker() const;
  void follow_waker();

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
  using Finder = std::function<std::optional<timeline::Inspection>(const timeline::Inspector&)>;

  // The state that is reset when another trace is opened.
  struct State {
    std::shared_ptr<const timeline::Survey> survey;
    timeline::TileCache tiles;
    std::optional<timeline::TileRequest> last_request;
    TimeRange view;
    timeline::ViewHistory history;
    std::chrono::steady_clock::time_point last_move;
    Selection selection;
    std::string search;
    std::optional<Focus> focus;
    std::vector<timeline::Wakeup> wakeups;
    bool reveals_focus = false;
    std::map<std::string, std::vector<Flag>> flags;
    std::vector<const Flag*> flags_by_length;
  };

  void notify(Change change) const;
  void start_survey();
  void set_view(TimeRange range);
  void bring_into_view(Time time);
  void find(Finder finder, Follow follow, std::vector<timeline::Wakeup> followed = {});
  void take_focus(std::optional<Focus> focus, Follow follow, std::vector<timeline::Wakeup> followed);
  Worker::Failed reporter();

  SymbolOptions symbols_;
  std::multimap<Change, std::function<void()>> handlers_;
  std::shared_ptr<const OpenTrace> trace_;
  State state_;
  std::string problem_;
  const Theme* theme_ = &Theme::light();
  bool has_wall_clock_ruler_ = false;
  std::deque<Worker> workers_;
  Worker &opener_, &surveyor_, &detail_loader_, &inspector_;
};

}  // namespace kreel::gui
