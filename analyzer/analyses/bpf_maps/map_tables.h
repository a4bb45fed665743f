// Maps as the tables of a report. Scripts get the same columns whatever the maps are; people get a table for
// each map, with a column for each field.
#pragma once

#include "analyzer/analyses/bpf_maps/map_histograms.h"

namespace kreel::analyzer {

class MapTables {
 public:
  // `since` is when the reading was taken that `map` is the change from.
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
