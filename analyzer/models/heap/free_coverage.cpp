#include "analyzer/models/heap/free_coverage.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "analyzer/replay/partial_recording.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

using Terms = std::vector<std::string>;

// The positions in `text` that are outside all parentheses, the outermost ones included.
std::vector<size_t> outer_positions(std::string_view text) {
  std::vector<size_t> positions;
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    depth -= text[i] == ')';
    if (depth == 0) positions.push_back(i);
    depth += text[i] == '(';
  }
  return positions;
}

void add_terms(std::string_view text, Terms& terms, int depth_left) {
  const std::vector<size_t> outer = outer_positions(text);
  const auto has_at = [&](size_t position, std::string_view sign) {
    return text.substr(position, 2) == sign;
  };
  if (depth_left > 0 && outer.size() == 2 && text.starts_with('(') && text.ends_with(')')) {
    return add_terms(text.substr(1, text.size() - 2), terms, depth_left - 1);
  }
  const auto joint = std::ranges::find_if(outer, [&](size_t position) { return has_at(position, "&&"); });
  const bool is_choice = std::ranges::any_of(outer, [&](size_t position) { return has_at(position, "||"); });
  if (depth_left > 0 && joint != outer.end() && !is_choice) {
    add_terms(text.substr(0, *joint), terms, depth_left - 1);
    add_terms(text.substr(*joint + 2), terms, depth_left - 1);
  } else if (!text.empty()) {
    terms.emplace_back(text);
  }
}

// The event's filters, split at "&&", without blanks and with "@" in place of the address field.
Terms terms_of(const MemoryEvent& event) {
  constexpr int kDeepest = 16;
  Terms terms;
  for (const std::string& filter : {event.type->filter, event.filter_text}) {
    std::string text, word;
    for (const char c : filter + ' ') {
      if (is_word_character(c)) {
        word += c;
        continue;
      }
      text += word == event.address->name ? "@" : word;
      word.clear();
      if (c != ' ') text += c;
    }
    add_terms(text, terms, kDeepest);
  }
  return terms;
}

// Whether the term has the same value for an object's allocation and its free.
bool is_about_the_object(std::string_view term) {
  if (term.starts_with("name==") && term.find_first_of("&|") == std::string_view::npos) return true;
  for (size_t i = 0; i < term.size(); ++i) {
    const bool starts_word = i == 0 || !absl::ascii_isalnum(term[i - 1]);
    if (starts_word && absl::ascii_isalpha(term[i])) return false;
  }
  return true;
}

bool passes_every_free(const FreeEvent& free, const AllocEvent& alloc) {
  const Terms of_alloc = terms_of(alloc);
  return std::ranges::all_of(terms_of(free), [&](const std::string& term) {
    return term == "@!=0" || term == "@>0" ||
           (is_about_the_object(term) && std::ranges::count(of_alloc, term) > 0);
  });
}

std::string why_incomplete(const TraceInfo& info, const FreeEvent& free, const AllocEvent& alloc) {
  const EventType& type = *free.type;
  // Only the threads of a process can free its memory.
  const bool sees_tasks =
      info.sees_all_tasks(type) || (free.kind == MemoryKind::process && info.scope.tids.empty());
  if (!sees_tasks) return type.name + " was recorded for some tasks only, and any task may free an object";
  if (!info.sees_all_cpus(type)) return type.name + " was recorded on some CPUs only";
  if (is_thinned(type)) return type.name + " was sampled";
  // For a user-defined free, the filter is part of the definition, so it loses nothing.
  if (free.is_standard && !passes_every_free(free, alloc)) {
    return fmt::format("{} was filtered by '{}'", type.name,
                       free.filter_text.empty() ? type.filter : free.filter_text);
  }
  return "";
}

// The event that normally frees these allocations. Empty if that is not known.
std::string_view usual_free(const AllocEvent& alloc) {
  if (alloc.kind != MemoryKind::slab) return "";
  return alloc.type->name.starts_with("kmem:kmalloc") ? "kmem:kfree" : "kmem:kmem_cache_free";
}

}  // namespace

std::string why_frees_are_missing(const TraceInfo& info, const MemoryEvents& events,
                                  const AllocEvent& alloc) {
  const std::string_view usual = usual_free(alloc);
  bool has_free = false;
  for (const FreeEvent& free : events.frees) {
    if (!events.releases(free, alloc.kind)) continue;
    has_free |= usual.empty() || free.type->name == usual || !free.is_standard;
    // An event that was selected twice is complete if either selection is.
    const bool is_whole = std::ranges::any_of(events.frees, [&](const FreeEvent& twin) {
      return twin.type->name == free.type->name && why_incomplete(info, twin, alloc).empty();
    });
    if (!is_whole) return why_incomplete(info, free, alloc);
  }
  if (has_free) return "";
  return usual.empty() ? "no event frees what " + alloc.type->name + " allocates"
                       : std::string(usual) + " was not recorded";
}

uint64_t sampled_bits(const AllocEvent& alloc) {
  constexpr std::string_view kStart = "!(@&0x";
  uint64_t bits = 0;
  for (const std::string_view term : terms_of(alloc)) {
    if (!term.starts_with(kStart) || !term.ends_with(')')) continue;
    bits |= to_integer<uint32_t>(term.substr(kStart.size(), term.size() - kStart.size() - 1), 16).value_or(0);
  }
  return bits;
}

bool lacks_hidden_free_probes(const MemoryEvents& events) {
  const auto has = [&](const Field* FreeEvent::* field) {
    return std::ranges::any_of(events.frees, [&](const FreeEvent& free) { return free.*field != nullptr; });
  };
  const bool follows_slab = std::ranges::any_of(events.allocs, [](const AllocEvent& alloc) {
    return alloc.is_wanted && alloc.kind == MemoryKind::slab;
  });
  const bool samples_without_them = std::ranges::any_of(events.frees, [](const FreeEvent& free) {
    return free.kind == MemoryKind::sampled && !free.type->attributes.has("hidden-frees");
  });
  if (samples_without_them) return true;
  return follows_slab && !(has(&FreeEvent::rcu_head) && has(&FreeEvent::count));
}

}  // namespace kreel::analyzer
