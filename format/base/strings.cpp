#include "format/base/strings.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>

namespace kreel {
namespace {

absl::string_view for_abseil(std::string_view text) { return {text.data(), text.size()}; }

// Edits needed to turn one text into the other, ignoring case; a swap of neighbours counts as one.
size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [&](size_t i, size_t j) {
    return absl::ascii_tolower(a[i - 1]) == absl::ascii_tolower(b[j - 1]);
  };
  std::vector<size_t> before(b.size() + 1), previous(b.size() + 1), row(b.size() + 1);
  for (size_t j = 0; j <= b.size(); ++j) previous[j] = j;
  for (size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) row[j] = std::min(row[j], before[j - 2] + 1);
    }
    before.swap(previous);
    previous.swap(row);
  }
  return previous[b.size()];
}

}  // namespace

bool is_word_character(char c) { return absl::ascii_isalnum(c) || c == '_'; }

std::string to_upper(std::string_view text) { return absl::AsciiStrToUpper(for_abseil(text)); }

std::string to_lower(std::string_view text) { return absl::AsciiStrToLower(for_abseil(text)); }

std::string_view trim(std::string_view text) {
  const absl::string_view trimmed = absl::StripAsciiWhitespace(for_abseil(text));
  return {trimmed.data(), trimmed.size()};
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  if (text.empty()) return parts;
  for (const absl::string_view part : absl::StrSplit(for_abseil(text), separator))
    parts.emplace_back(part.data(), part.size());
  return parts;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  return absl::StrJoin(parts, for_abseil(separator));
}

std::optional<std::string> nearest_name(std::string_view name, std::span<const std::string> candidates) {
  constexpr size_t kLongestName = 256;
  const size_t tolerance = std::max<size_t>(1, (name.size() + 1) / 3);
  const std::string* best = nullptr;
  size_t best_score = 0;
  for (const std::string& candidate : candidates) {
    if (std::max(name.size(), candidate.size()) > kLongestName) continue;
    const size_t distance = edit_distance(name, candidate);
    // A candidate that contains the name ("prev_pid" for "pid") also qualifies, but a closer typo wins.
    const bool is_part = name.size() >= 3 && candidate.find(name) != std::string::npos;
    if (distance > tolerance && !is_part) continue;
    if (best == nullptr || distance < best_score) {
      best = &candidate;
      best_score = distance;
    }
  }
  return best != nullptr ? std::optional(*best) : std::nullopt;
}

std::string did_you_mean(std::string_view name, std::span<const std::string> candidates) {
  const auto nearest = nearest_name(name, candidates);
  return nearest ? "; did you mean '" + *nearest + "'?" : "";
}

}  // namespace kreel
