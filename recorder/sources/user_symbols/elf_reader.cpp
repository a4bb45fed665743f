#include "recorder/sources/user_symbols/elf_reader.h"

#include <algorithm>

namespace kreel::recorder {
namespace {

Symbol everything_withdrawn() { return {0, UINT64_MAX, ""}; }

}  // namespace

// Older sightings are kept while their processes live, as those are the likeliest to keep running.
void ElfReader::remember(const Sighting& sighting) {
  constexpr size_t kMost = 3;
  if (sightings_.size() == kMost)
    std::erase_if(sightings_, [](const Sighting& earlier) { return !is_alive(earlier.pid); });
  if (sightings_.size() == kMost) sightings_.pop_back();
  sightings_.push_back(sighting);
  first_seen_unix_ns_ = std::min(first_seen_unix_ns_, sighting.unix_ns);
  idle_ticks_ = 0;
  has_searched_ = false;
}

void ElfReader::hold(std::optional<CodeFile> code, Pid pid) {
  if (!code) return;
  if (module_.build_id.empty() && module_.kind == ModuleKind::file) {
    if (!first_stamp_) first_stamp_ = code->stamp;
    is_withdrawn_ |=
        code->stamp != *first_stamp_ || is_stamped_since(code->stamp.modified_ns, first_seen_unix_ns_);
  }
  const bool is_stripped = !code->layout.symbols || !code->layout.symbols->is_full;
  auto debug = is_stripped ? open_debug_file(*code, pid) : std::nullopt;
  held_ = debug ? std::move(debug) : std::move(code);
  idle_ticks_ = 0;
}

void ElfReader::see(const Module& module, const Sighting& sighting, const SymbolSink& sink) {
  if (module.kind == ModuleKind::vdso) return;
  module_ = module;  // a copy under another path has the same key
  remember(sighting);
  if (held_ && held_->is_unchanged()) return;
  held_.reset();
  hold(open_code(module_, sighting), sighting.pid);
  if (is_withdrawn_) sink(everything_withdrawn());
}

void ElfReader::reopen() {
  held_.reset();
  if (module_.kind == ModuleKind::vdso) return hold(open_vdso(module_), Pid::unknown);
  if (sightings_.empty()) sightings_.emplace_back();
  for (const Sighting& sighting : sightings_) {
    if (!held_) hold(open_code(module_, sighting), sighting.pid);
  }
  if (held_ || !module_.name.starts_with('/') || std::ranges::any_of(sightings_, is_alive, &Sighting::pid))
    return;
  if (std::exchange(has_searched_, true)) return;
  if (const auto found = find_sighting(module_, sightings_.back())) {
    remember(*found);
    hold(open_code(module_, *found), found->pid);
  }
}

void ElfReader::answer(std::span<const uint64_t> offsets, size_t max_bytes, const SymbolSink& sink) {
  if (!is_withdrawn_ && !(held_ && held_->is_unchanged())) reopen();
  if (is_withdrawn_) return sink(everything_withdrawn());
  if (!held_ || !held_->layout.symbols) return;
  if (!index_ || indexed_ != held_->stamp) {
    index_.reset();
    index_.emplace(held_->file.get(), held_->layout, max_bytes, offsets);
    indexed_ = held_->stamp;
  }
  uint64_t named_before = 0;
  for (const uint64_t offset : offsets) {
    auto symbol = offset >= named_before ? index_->find(held_->file.get(), offset) : std::nullopt;
    if (!symbol) continue;
    if (!held_->is_unchanged()) break;
    named_before = symbol->start + symbol->size;
    sink(std::move(*symbol));
  }
  if (!index_->is_whole()) index_.reset();
}

bool ElfReader::tick() {
  if (!held_) return true;
  idle_ticks_ = std::ranges::any_of(sightings_, is_alive, &Sighting::pid) ? 0 : idle_ticks_ + 1;
  if (idle_ticks_ > kGraceTicks) held_.reset();
  return true;
}

}  // namespace kreel::recorder
