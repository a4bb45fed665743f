#include "analyzer/models/kernel/oom_messages.h"

#include <fmt/core.h>

#include <utility>

#include "format/base/contains.h"
#include "format/base/strings.h"
#include "format/model/cgroup.h"

namespace kreel::analyzer {
namespace {

std::string_view text_between(std::string_view text, std::string_view before, std::string_view after) {
  const size_t start = text.find(before);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + before.size());
  return text.substr(0, std::min(text.find(after), Cgroup::kLongestText));
}

}  // namespace

// oom-kill:constraint=CONSTRAINT_MEMCG,...,oom_memcg=/a,task_memcg=/a/b,task=java,pid=812,uid=0
// Memory cgroup out of memory: Killed process 812 (java) total-vm:9000kB, anon-rss:4000kB, file-rss:...
std::optional<OomKill> OomMessages::read(std::string_view message) {
  constexpr size_t kLongestSummary = 4 * Cgroup::kLongestText;
  const bool begins = contains(message, "oom-kill:constraint=");
  if (begins) summary_.clear();
  if (begins || (!summary_.empty() && !contains(summary_, ",task=")))
    summary_ += message.substr(0, kLongestSummary - summary_.size());
  const auto pid = to_integer<int32_t>(text_between(message, ": Killed process ", " "));
  if (!pid) return std::nullopt;
  const std::string summary = std::exchange(summary_, "");
  const Comm name(text_between(text_between(message, "Killed process ", ") total-vm"), "(", "\n"));
  return OomKill{{.pid = Pid{*pid}, .tid = Tid{*pid}, .comm = name},
                 uint64_t{to_integer<uint32_t>(text_between(message, "anon-rss:", "kB")).value_or(0)} << 10,
                 contains(message, "Memory cgroup out of memory"),
                 std::string(text_between(summary, ",oom_memcg=", ",task_memcg=")),
                 std::string(text_between(summary, ",task_memcg=", ",task="))};
}

std::string to_message(const OomKill& kill) {
  return fmt::format(
      "oom-kill:constraint=,oom_memcg={0},task_memcg={1},task={2} {3} of memory: Killed process {4} ({2}) "
      "total-vm:, anon-rss:{5}kB",
      kill.limited, kill.cgroup, kill.victim.comm.view(), kill.is_at_limit ? "Memory cgroup out" : "Out",
      raw(kill.victim.pid), kill.resident_bytes >> 10);
}

}  // namespace kreel::analyzer
