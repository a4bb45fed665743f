#include "analyzer/replay/symbols/missing_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/printable.h"
#include "format/base/strings.h"
#include "format/model/elf_names.h"

namespace kreel::analyzer {

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

void MissingFiles::Modules::add(const Module& module) {
  constexpr size_t kMostNameBytes = 128, kMostIdBytes = 32;
  const auto [entry, is_new] = labels.try_emplace(module.key);
  if (!is_new) return;
  entry->second = printable(base_name(module.name).substr(0, kMostNameBytes));
  if (!module.in_kernel() && !module.build_id.empty())
    entry->second += " (build id " + build_id_text(module.build_id.substr(0, kMostIdBytes)) + ")";
}

std::string MissingFiles::Modules::list() const {
  constexpr size_t kMostListed = 5;
  std::vector<std::string> names;
  for (const auto& [key, label] : labels) names.push_back(label);
  std::ranges::sort(names);
  names.resize(std::min(names.size(), kMostListed));
  const size_t left = labels.size() - names.size();
  return join(names, ", ") + (left > 0 ? fmt::format(" and {} more", left) : "");
}

void MissingFiles::lacks_names(const Module& module) {
  const bool is_findable = module.kind == ModuleKind::file && !module.build_id.empty();
  (is_findable ? findable_ : module.kind == ModuleKind::jit ? generated_ : others_).add(module);
}

void MissingFiles::lacks_unwind_tables(const Module& module) {
  (module.build_id.empty() ? never_unwound_ : not_unwound_).add(module);
}

Warnings MissingFiles::warnings() const {
  Warnings warnings;
  const auto say = [&](const Modules& modules, std::string_view what, std::string_view remedy) {
    if (!modules.labels.empty())
      warnings.push_back({WarningCode::no_symbols, fmt::format("{} {}{}", what, modules.list(), remedy)});
  };
  constexpr std::string_view kNoSymbols = "some function names are missing for";
  say(findable_, kNoSymbols,
      "; give debug files with --symbols DIR or --sysroot DIR, or set DEBUGINFOD_URLS");
  say(generated_, "some JIT code has no function names; the runtime must list them in",
      ". If it did so after the recording, give that file with --symbols");
  say(others_, kNoSymbols, "");
  say(not_unwound_, "some stack traces end early without the unwind tables of",
      "; give the recorded programs and libraries with --symbols DIR or --sysroot DIR, or run 'kreel "
      "symbolize' on a machine that has them");
  say(never_unwound_, "some stack traces end early, because kreel knows no build id for",
      "; link with -Wl,--build-id, or build with frame pointers and record with --call-graph fp");
  return warnings;
}

}  // namespace kreel::analyzer
