#pragma once

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/analyses/profile/profiler.h"

namespace kreel::analyzer {

// What `profile` and `flame` share: they differ only in how they show a profile.
class ProfileAnalysis : public Analysis {
 public:
  void declare(Options& options) override;
  void adjust(RecordingNeeds& needs) const override;
  void start(Replay& replay) override;
  void next_interval() override { profiler_->clear(); }
  bool needs_only_selected_time() const override {
    return options_.kind == ProfileKind::events ||
           (options_.kind == ProfileKind::on_cpu && !options_.busier_than);
  }

  // The selectors that were given with -e.
  const std::vector<std::string>& selectors() const { return options_.selectors; }
  // Whether any profile option other than -e was given.
  bool has_weighing_options() const;

 protected:
  explicit ProfileAnalysis(ProfileOptions usual) : options_(std::move(usual)) {}
  Profile profile(const Replay& replay);

 private:
  ProfileOptions options_;
  std::optional<Grouping> grouping_;
  bool is_on_cpu_ = false;
  bool is_off_cpu_ = false;
  bool is_wall_ = false;
  bool is_running_ = false;
  bool is_of_leaks_ = false;
  std::unique_ptr<Profiler> profiler_;
};

}  // namespace kreel::analyzer
