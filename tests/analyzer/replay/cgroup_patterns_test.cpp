#include "analyzer/replay/cgroup_patterns.h"

#include <gtest/gtest.h>

namespace kreel::analyzer {
namespace {

bool selects(std::string_view pattern, const Cgroup& cgroup) {
  CgroupPatterns patterns;
  patterns.add(pattern);
  return patterns.match(cgroup);
}

TEST(CgroupPatterns, AUnitIsFoundByEachWayThatPeopleWriteIt) {
  const Cgroup worker(R"(/system.slice/my\x2ddb.service/worker)", "", "");
  for (const char* pattern :
       {R"(my\x2ddb.service)", R"(my\x2ddb)", " my*db.service\n", "system.slice", "/", "/system.slice/",
        R"(system.slice/my\x2ddb.service)", "/sys/fs/cgroup/system.slice",
        "/sys/fs/cgroup/memory/system.slice", "0::/system.slice", "worker"}) {
    EXPECT_TRUE(selects(pattern, worker)) << pattern;
  }
  for (const char* pattern : {"/system", "/worker", "db.service", "work", "user.slice"})
    EXPECT_FALSE(selects(pattern, worker)) << pattern;
}

TEST(CgroupPatterns, AContainerIsFoundByItsNameIdPodOrNamespace) {
  const Cgroup nginx("/kubepods/pod1/cri-containerd-4f2c9a77" + std::string(56, 'b') + ".scope", "nginx",
                     "web/shop-7d9f");
  for (const char* pattern : {"nginx", "4f2c9a77", "shop-*", "web/shop-7d9f", "web", "web/shop-7d9f/nginx"})
    EXPECT_TRUE(selects(pattern, nginx)) << pattern;
  for (const char* pattern : {"ngin", "2c9a77bb", "shop", "data/shop-7d9f"})
    EXPECT_FALSE(selects(pattern, nginx)) << pattern;
}

}  // namespace
}  // namespace kreel::analyzer
