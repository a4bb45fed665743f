#include "analyzer/analyses/common/portable_names.h"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace kreel::analyzer {
namespace {

bool is_number_or_id(std::string_view word) {
  constexpr size_t kShortestId = 8;
  if (word.starts_with("0x")) word.remove_prefix(2);
  return !word.empty() && (std::ranges::all_of(word, absl::ascii_isdigit) ||
                           (word.size() >= kShortestId && std::ranges::all_of(word, absl::ascii_isxdigit) &&
                            std::ranges::any_of(word, absl::ascii_isdigit)));
}

}  // namespace

std::string portable_name(std::string_view name) {
  // A kernel worker is renamed for each piece of work.
  if (name.starts_with("kworker/")) return "kworker";
  std::string out;
  while (!name.empty()) {
    const auto length =
        static_cast<size_t>(std::ranges::find_if_not(name, absl::ascii_isalnum) - name.begin());
    const std::string_view word = name.substr(0, std::max<size_t>(length, 1));
    out += is_number_or_id(word) ? "*" : word;
    name.remove_prefix(word.size());
  }
  return out;
}

std::string portable_name(const Cgroup& cgroup) {
  const size_t slash = cgroup.pod().find('/');
  return slash == std::string::npos
             ? portable_name(cgroup.name())
             : cgroup.pod().substr(0, slash) + "/*/" + portable_name(cgroup.container());
}

std::string portable_name(const NamedFrame& frame) {
  if (frame.has_symbol) return std::string(without_clone_suffix(frame.name));
  return "[" +
         (!frame.module.empty() ? portable_name(frame.module)
          : frame.in_kernel     ? "kernel"
                                : "unknown") +
         "]";
}

std::string_view without_clone_suffix(std::string_view function) {
  for (const std::string_view suffix :
       {" [clone ", ".isra.", ".constprop.", ".part.", ".llvm.", ".lto_priv.", ".cold."})
    function = function.substr(0, function.find(suffix));
  if (function.ends_with(".cold")) function.remove_suffix(sizeof ".cold" - 1);
  return function;
}

}  // namespace kreel::analyzer
