// Lists what a trace would reveal to whoever gets it, and what `kreel redact` does about each thing.
#pragma once

#include <map>
#include <set>

#include "analyzer/analyses/privacy/disguise.h"
#include "analyzer/replay/replay.h"
#include "analyzer/results/report.h"

namespace kreel::analyzer {

class PrivacySurvey {
 public:
  // Subscribes to every event, whatever the selection.
  explicit PrivacySurvey(Replay& replay);
  PrivacySurvey(const PrivacySurvey&) = delete;
  PrivacySurvey& operator=(const PrivacySurvey&) = delete;

  // Call this after the replay has ended.
  Table table();

 private:
  enum class Redaction : uint8_t { replaced, dropped, kept_unless_stripped, kept };
  struct Item {
    Redaction action = Redaction::kept;
    std::string kind;
    std::string where;
    auto operator<=>(const Item&) const = default;
  };
  // Distinct values, up to a limit.
  using Values = std::set<std::string, std::less<>>;

  static void add(Values& values, std::string_view value);
  void add(Redaction action, std::string kind, std::string_view value, std::string where = "");
  void add_description();
  void add_code();
  void add_value(const std::string& field, FieldRole role, const std::string& value);
  void add_task_name(std::string_view name);
  void look_at(const Event& event);

  Replay& replay_;
  Disguise disguise_;                          // tells which values redaction would change
  std::vector<std::vector<FieldRole>> roles_;  // by TypeId, then by field
  std::vector<std::vector<Values>> field_values_;
  Values task_names_;
  std::set<const Cgroup*> cgroups_;
  std::map<Item, Values> items_;
};

}  // namespace kreel::analyzer
