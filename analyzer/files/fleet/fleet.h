// Groups the findings of many traces by their cause. The result does not depend on the order of the traces.
#pragma once

#include <map>
#include <set>

#include "analyzer/files/fleet/trace_digest.h"
#include "analyzer/results/report.h"

namespace kreel::analyzer {

struct FleetGroup {
  struct Member {
    std::string host, kernel, time;
    Severity severity{};
  };

  Severity severity = Severity::notice;  // of the worst
  DigestFinding worst;
  std::string worst_path;
  std::map<std::string, Member> traces;  // by path

  // A trace without a host name counts as a host of its own.
  std::set<std::string> hosts() const;
};

struct FleetOutlier {
  std::string host;
  const VitalKind* kind = nullptr;
  double value = 0;
  double usual = 0;  // the median of the hosts
};

class Fleet {
 public:
  // Findings below this severity are left out.
  explicit Fleet(Severity least = Severity::warning) : least_(least) {}

  void add(const TraceDigest& digest);

  // The worst first, and then the most widespread.
  std::vector<FleetGroup> groups() const;
  // "soft-lockup in plant_spin on 14 hosts, all with Linux 6.1.0-13, which 20 of 500 hosts have"
  std::string summary_of(const FleetGroup& group) const;
  std::vector<FleetOutlier> outliers() const;
  uint64_t readable() const { return readable_; }
  size_t host_count() const { return hosts_.size(); }
  Report report() const;

 private:
  struct Host {
    std::set<std::string> kernels;
    Vitals vitals;
  };

  void add_finding(const TraceDigest& digest, const DigestFinding& finding);

  Severity least_;
  uint64_t readable_ = 0;
  std::map<std::pair<FindingKind, std::string>, FleetGroup> groups_;
  std::map<std::string, Host> hosts_;
  std::map<std::string, std::string> unreadable_;               // errors by path
  std::map<std::string, std::vector<std::string>> incomplete_;  // shortfalls by path
  std::map<std::string, uint64_t> not_checked_;                 // traces by the check's name
};

}  // namespace kreel::analyzer
