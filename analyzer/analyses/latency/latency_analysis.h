// The base class of all latency analyses. A subclass finds the measurements and passes them to measure().
// This class applies the selection, and builds the statistics, histogram, heat map and list of outliers.
#pragma once

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/analyses/latency/latency_rows.h"
#include "analyzer/analyses/latency/recent_history.h"
#include "analyzer/render/heat_map_svg.h"
#include "analyzer/results/longest.h"

namespace kreel::analyzer {

class LatencyAnalysis : public Analysis {
 public:
  void declare(Options& options) override;
  void start(Replay& replay) final;
  Report report(Replay& replay) final;
  void next_interval() override;
  bool announces() const final { return lists_outliers(); }

  // To draw the heat map yourself, call keep_heat_map() before start(), and read the map after report().
  void keep_heat_map() { keeps_heat_map_ = true; }
  const std::optional<HeatMap>& heat_map() const { return heat_map_; }
  const HeatMapLabels& heat_map_labels() const { return heat_map_labels_; }

  // Limits the heat map and the outliers, but not the statistics. Call it before start().
  struct Narrowing {
    std::string subject;  // a row's name. If it is empty, all subjects count except the idle ones.
    Tid tid = Tid::unknown;
  };
  void narrow_to(Narrowing narrowing) { narrowing_ = std::move(narrowing); }

 protected:
  struct Style {
    std::string title;         // "System call latency"
    std::string name_heading;  // "SYSCALL"
    Grouping grouping = Grouping::none;
    std::vector<Column> subject_columns;  // for Subject::cells
    std::vector<Column> row_columns;      // for row_cells()
    std::vector<Column> outlier_columns;  // for outlier_cells()
    bool has_errors = false;
    bool has_wakers = false;
    bool counts_unpaired = true;
  };
  struct Subject {
    std::string name;
    std::vector<Value> cells;
    // Whether it counts in the overall histogram and the heat map. False for a part of another subject.
    bool in_total = true;
    bool is_idle = false;  // a way to wait for work
  };

  explicit LatencyAnalysis(Style style);

  // Resolves events and subscribes. Throws MissingEvents.
  virtual void subscribe(Replay& replay) = 0;
  // The events that --detail shows. By default, all recorded events.
  virtual std::vector<EventMatch> context_events(const TraceInfo& info) const;
  // Calls still_open() for each start that has no end yet. Returns the number of such starts.
  virtual uint64_t visit_open() = 0;
  virtual std::vector<Value> row_cells(const LatencyRow&) const { return {}; }
  virtual std::vector<Value> outlier_cells(const Measurement&) const { return {}; }
  // Adds warnings and findings.
  virtual void conclude(Report& /*report*/) {}

  SubjectId add_subject(Subject subject);
  const std::string& name_of(SubjectId subject) const { return subjects_[raw(subject)].name; }

  // Adds a measurement and returns its row, valid until the next call. Returns null if it is not selected.
  LatencyRow* measure(const Measurement& measurement) {
    if (!selects_all_ && !is_selected(measurement)) return nullptr;
    LatencyRow& row = rows_.row_of(measurement);
    (measurement.is_picked ? row.picked : row.durations).add(measurement.duration());
    if (heat_map_ || measurement.duration() > than_) draw_and_list(measurement);
    return &row;
  }
  LatencyRow* measure(SubjectId subject, const Moment& start, const Event& end) {
    return measure({subject, start, end.time, end.cpu, keep_stack(end)});
  }
  // Lists an unfinished operation as an outlier if it is already long enough. The statistics leave it out.
  void still_open(SubjectId subject, const Moment& start, const Waker* waker = nullptr, uint64_t tag = 0);

  Moment moment_of(const Event& event) { return {event.time, event.cpu, keep_stack(event), *event.task}; }
  Replay& replay() const { return *replay_; }
  Scheduler& scheduler();
  // Only outliers are shown with stack traces, so no stacks need be kept if this is false.
  bool lists_outliers() const { return than_ != Duration::max(); }
  bool is_outlier(Duration duration) const { return duration > than_; }
  Unpaired& unpaired() { return own_unpaired_; }
  // For an analysis whose events are paired by a model, which keeps the counts.
  void take_unpaired_from(const Unpaired& counts) { unpaired_ = &counts; }

 private:
  struct Outlier {
    Measurement measurement;  // its waker pointer is null
    Waker waker;
    bool ongoing = false;
    std::shared_ptr<const Detail> detail;
  };

  StackId keep_stack(const Event& event) {
    return replay_->stacks().keep(lists_outliers() ? event.stack : nullptr);
  }
  bool is_selected(const Measurement& measurement) const;
  bool is_left_out(const Measurement& measurement) const;
  void draw_and_list(const Measurement& measurement);
  void announce_outlier(const Measurement& measurement) const;
  void offer(Longest<Outlier>& outliers, const Measurement& measurement, bool ongoing) const;
  void start_heat_map();
  std::vector<Fact> facts(uint64_t open) const;
  Table row_table() const;
  Table outlier_table();

  Style style_;
  Duration than_ = Duration::max();
  bool shows_detail_ = false;
  bool shows_histograms_ = false;
  bool keeps_heat_map_ = false;
  std::optional<std::string> heat_map_path_;
  std::optional<Narrowing> narrowing_;

  Replay* replay_ = nullptr;
  bool selects_all_ = true;
  std::vector<Subject> subjects_;
  LatencyRows rows_;
  Unpaired own_unpaired_;
  const Unpaired* unpaired_ = &own_unpaired_;  // since the replay began
  Unpaired unpaired_before_;                   // the counts at the start of this interval
  Longest<Outlier> outliers_;
  Longest<Outlier> reported_outliers_;  // outliers_ plus the unfinished ones; used during report()
  std::optional<HeatMap> heat_map_;
  HeatMapLabels heat_map_labels_;
  std::optional<RecentHistory> history_;
  Scheduler* scheduler_ = nullptr;
};

}  // namespace kreel::analyzer
