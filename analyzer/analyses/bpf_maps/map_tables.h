// Turns BPF maps into the tables of a report. JSON and CSV have the same columns for every map. Text has a
// table for each map, with a column for each field.
#pragma once

#include "analyzer/analyses/bpf_maps/map_histograms.h"

namespace kreel::analyzer {

class MapTables {
 public:
  // If `map` holds the change since an earlier reading, `since` is the time of that reading.
  void add_entries(const BpfMap& map, std::optional<Time> since, std::string title);
  void add_histograms(const BpfMap& map, std::optional<Time> since, std::string title,
                      const std::vector<MapHistogram>& histograms);
  std::vector<Table> take();

 private:
  void add_summary(const BpfMap& map, std::optional<Time> since);
  void add_variable(const BpfMap& map);

  std::vector<std::vector<Value>> maps_, entries_, buckets_, variables_;
  std::vector<Table> in_text_;
  bool are_changes_ = false;
};

}  // namespace kreel::analyzer
