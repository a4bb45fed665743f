#pragma once

#include "analyzer/analyses/incidents/episode.h"

namespace kreel::analyzer {

// Reads the victims of the out-of-memory killer from the kernel's messages.
class OomKills {
 public:
  explicit OomKills(Replay& replay);
  void find(const Scene& scene, std::vector<Finding>& findings) const;

 private:
  struct Kill {
    Time time;
    Task victim;
    uint64_t resident_bytes = 0;
    bool is_at_limit = false;
    std::string limited;  // the path of the cgroup that was at its limit
    std::string cgroup;   // the victim's
  };

  void on_message(Time time, std::string_view text);

  Kill next_;  // from the summary line that comes before the kill
  std::vector<Kill> kills_;
};

}  // namespace kreel::analyzer
