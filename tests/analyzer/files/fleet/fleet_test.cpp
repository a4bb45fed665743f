#include "analyzer/files/fleet/fleet.h"

#include <gmock/gmock.h>

#include "analyzer/files/fleet/fleet_page.h"
#include "analyzer/render/json_report.h"
#include "format/base/error.h"

namespace kreel::analyzer {
namespace {

using testing::HasSubstr;
using testing::Not;

// Forty hosts use 20 to 29% of their CPUs.
std::vector<TraceDigest> usual_hosts() {
  std::vector<TraceDigest> all;
  for (int i = 0; i < 40; ++i) {
    all.push_back(
        {.path = std::to_string(i), .host = "web" + std::to_string(i), .kernel = i < 10 ? "6.12" : "6.1"});
    all.back().vitals[0] = {20.0 + i % 10, 1};
  }
  return all;
}

Fleet fleet_of(const std::vector<TraceDigest>& all) {
  Fleet fleet;
  for (const TraceDigest& digest : all) fleet.add(decode_digest(encode_digest(digest)));
  return fleet;
}

TEST(FleetOfDigests, NamesOnlyTheHostThatStandsOut) {
  std::vector<TraceDigest> all = usual_hosts();
  EXPECT_THAT(fleet_of(all).outliers(), testing::IsEmpty());
  all[7].vitals[0] = {95, 1};
  const std::vector<FleetOutlier> found = fleet_of(all).outliers();
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].host, "web7");
  EXPECT_EQ(found[0].usual, 25);
}

TEST(FleetOfDigests, NamesAKernelOnlyIfTheWholeGroupHasItAndTheOrderDoesNotMatter) {
  std::vector<TraceDigest> all = usual_hosts();
  for (const size_t i : {1U, 2U, 3U})
    all[i].findings.push_back(
        {FindingKind::soft_lockup, Severity::critical, 1, "spin", "stuck " + all[i].host});
  for (const size_t i : {3U, 30U})
    all[i].findings.push_back({FindingKind::soft_lockup, Severity::warning, 1, "other"});
  all[5].findings.push_back({FindingKind::growing_cache, Severity::notice});
  const Fleet fleet = fleet_of(all);
  ASSERT_EQ(fleet.groups().size(), 2U);
  EXPECT_EQ(fleet.summary_of(fleet.groups()[0]),
            "soft-lockup (spin) on 3 hosts, all with Linux 6.12, which 10 of 40 hosts have");
  EXPECT_EQ(fleet.summary_of(fleet.groups()[1]), "soft-lockup (other) on 2 hosts");
  std::ranges::reverse(all);
  EXPECT_EQ(to_json(fleet_of(all).report()), to_json(fleet.report()));
}

TEST(FleetOfDigests, ThePageKeepsAStrangersTextAsText) {
  const std::string bad = "<img src=x>";
  const TraceDigest digest{
      bad, "", bad, bad, {{FindingKind::leak, Severity::warning, 1, bad, bad, bad, bad}}, {bad}, {bad}};
  const std::string page = draw_fleet_page(fleet_of({digest, {bad + "2", bad}}));
  EXPECT_THAT(page, Not(HasSubstr("<img")));
  EXPECT_THAT(page, HasSubstr("img src=x"));
}

TEST(FleetOfDigests, RefusesADigestThatIsCutShortDamagedOrForeign) {
  const std::string bytes = encode_digest(usual_hosts()[0]);
  for (size_t at = 0; at < bytes.size(); ++at) {
    std::string damaged = bytes;
    damaged[at] ^= 0x40;
    EXPECT_THROW(decode_digest(damaged), Error) << at;
    EXPECT_THROW(decode_digest(bytes.substr(0, at)), Error) << at;
  }
  EXPECT_THROW(decode_digest("0.1\n" + bytes), Error);
}

}  // namespace
}  // namespace kreel::analyzer
