// Checks `kreel net` against what the workload known_traffic printed, on this kernel or the guest's.
#pragma once

#include <gtest/gtest.h>

#include "support/rows.h"

namespace kreel::test {

using Truth = std::function<int64_t(const std::string&)>;

inline void expect_known_packets(const Json& report, const std::string& device, const Truth& truth) {
  const Json sent = row_with(report.at("devices"), {{"name", device}, {"direction", "tx"}});
  const Json received = row_with(report.at("devices"), {{"name", device}, {"direction", "rx"}});
  EXPECT_GT(truth("packets"), 320);
  EXPECT_EQ(sent.at("packets"), truth("packets"));
  EXPECT_EQ(received.at("packets"), truth("packets"));
  // The loopback device counts no Ethernet header, and the kernel's event for sending does.
  EXPECT_EQ(sent.at("bytes"), truth("bytes") + 14 * truth("packets"));
  EXPECT_EQ(received.at("bytes"), truth("bytes"));
}

inline void expect_known_flows(const Json& report, int port, const Truth& truth) {
  for (const std::string label : {"ipv4", "ipv6", "mapped"}) {
    SCOPED_TRACE(label);
    const std::string address = (label == "ipv6" ? "[::1]:" : "127.0.0.1:") + std::to_string(port++);
    const Json client = row_with(report.at("flows"), {{"remote", address}});
    const Json server = row_with(report.at("flows"), {{"local", address}, {"remote", client.at("local")}});
    EXPECT_GT(truth(label + ".retransmits"), 0);
    EXPECT_EQ(client.at("retransmits"), truth(label + ".retransmits"));
    EXPECT_EQ(server.at("retransmits"), truth(label + ".server_retransmits"));
    EXPECT_EQ(client.at("rtt_last_ns"), 1000 * truth(label + ".rtt_us"));
    // The dropped request also acknowledged a reply, which therefore comes again.
    EXPECT_EQ(client.at("bytes_in"), 2001 + 100 * truth(label + ".server_retransmits"));
    EXPECT_EQ(server.at("bytes_in"), 20'000);
  }
}

}  // namespace kreel::test
