#include "recorder/sources/system_counters/socket_counters.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "format/base/strings.h"
#include "recorder/machine/clock.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/sources/system_counters/counter_files.h"

namespace kreel::recorder {
namespace {

constexpr size_t kMostNamespaces = 512, kNamespacesAtOnce = 8, kMostListeners = 64;
constexpr std::string_view kOverflows = "listen_overflows_total";

uint64_t inode_of(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}

struct Listener {
  uint64_t queued = 0;
  uint64_t port = 0;
  uint64_t inode = 0;
};

// "0: 00000000:1F90 00000000:0000 0A 00000000:00000081 00:00000000 00000000 0 0 31337 ...". The listening
// sockets come first, and the rest of the file can take the kernel long.
void find_longest_queue(const std::string& file, Listener& longest) {
  read_lines_while(file, [&](std::string_view line) {
    std::array<std::string_view, 10> words;
    for (std::string_view& word : words) word = take_word(line);
    const auto after_colon = [](std::string_view word) { return parse_hex(word.substr(word.find(':') + 1)); };
    if (words[3] == "0A" && after_colon(words[4]) > longest.queued)
      longest = {after_colon(words[4]), after_colon(words[1]), proc_number(words[9])};
    return words[3] == "0A" || words[0] == "sl";
  });
}

}  // namespace

void SocketCounters::operator()(CounterValues& values) {
  find_namespaces();
  for (size_t left = std::min(namespaces_.size(), kNamespacesAtOnce); left > 0; --left) {
    auto next = namespaces_.upper_bound(last_read_);
    if (next == namespaces_.end()) next = namespaces_.begin();
    last_read_ = next->first;
    // The process may have exited, and another may have got its id.
    if (inode_of(next->second.folder + "../ns/net") != next->first || !read(next->second))
      namespaces_.erase(next);
  }
  values = totals_;
}

void SocketCounters::find_namespaces() {
  const auto add = [this](const std::string& process) {
    const uint64_t inode = inode_of(process + "ns/net");
    if (inode != 0 && namespaces_.size() < kMostNamespaces)
      namespaces_.try_emplace(inode, Namespace{process + "net/"});
  };
  if (namespaces_.empty()) add(root_ + "/proc/self/");
  for (const Pid pid : rota_.next()) add(rota_.file(pid, ""));
}

bool SocketCounters::read(Namespace& space) {
  static constexpr std::array<KeyedCounter, 5> kSnmp{{{"Tcp:OutSegs", "segments_total"},
                                                      {"Tcp:RetransSegs", "retransmits_total"},
                                                      {"Ip:InDiscards", "drops_total"},
                                                      {"Ip:OutDiscards", "drops_total"},
                                                      {"Udp:InErrors", "drops_total"}}};
  static constexpr std::array<KeyedCounter, 5> kExtended{{{"TcpExt:ListenOverflows", kOverflows},
                                                          {"TcpExt:TCPBacklogDrop", "drops_total"},
                                                          {"TcpExt:TCPRcvQDrop", "drops_total"},
                                                          {"TcpExt:TCPOFODrop", "drops_total"},
                                                          {"TcpExt:PFMemallocDrop", "drops_total"}}};
  CounterValues current;
  add_from_table(space.folder + "snmp", kSnmp, current);
  add_from_table(space.folder + "netstat", kExtended, current);
  for (const auto& [name, value] : current.by_name()) {
    const auto before = space.last.by_name().find(name);
    const bool has_risen = before != space.last.by_name().end() && value > before->second;
    const auto increase = static_cast<uint64_t>(has_risen ? value - before->second : 0);
    totals_.add(name, increase);
    if (has_risen && name == kOverflows) blame_listener(space, increase);
  }
  space.last = std::move(current);
  return !space.last.by_name().empty();
}

void SocketCounters::blame_listener(const Namespace& space, uint64_t overflows) {
  Listener longest;
  for (const char* file : {"tcp", "tcp6"}) find_longest_queue(space.folder + file, longest);
  if (longest.queued == 0 || (owners_.size() >= kMostListeners && !owners_.contains(longest.inode))) return;
  OwnerSearch& search = owners_[longest.inode];
  if (!search.is_over) search_on(longest.inode, search);
  totals_.add(fmt::format("{}:{}.overflows_total", raw(search.owner), longest.port), overflows);
}

// A server opens its listening sockets early, so only the first descriptors of each process are searched.
// Following a descriptor's link could wait for a file system, so only its text is read. On a large machine,
// the search takes several calls.
void SocketCounters::search_on(uint64_t inode, OwnerSearch& search) {
  constexpr int kMostDescriptors = 256, kMostMissing = 8;
  const Duration deadline = thread_cpu_time() + search_time_;
  const std::string wanted = fmt::format("socket:[{}]", inode);
  for (const Pid pid :
       std::span(std::ranges::upper_bound(rota_.all(), search.last_searched), rota_.all().end())) {
    search.last_searched = pid;
    // The kernel's threads come first and can be thousands. They have no program.
    const bool may_own =
        !read_link(rota_.file(pid, "exe")).empty() && inode_of(rota_.file(pid, "ns/net")) == last_read_;
    for (int number = 0, missing = 0; may_own && number < kMostDescriptors && missing < kMostMissing;
         ++number) {
      const std::string link = read_link(rota_.file(pid, fmt::format("fd/{}", number)));
      if (link == wanted) {
        search = {.owner = pid, .is_over = true};
        return;
      }
      missing = link.empty() ? missing + 1 : 0;
    }
    if (thread_cpu_time() >= deadline) return;
  }
  search.is_over = true;
}

}  // namespace kreel::recorder
