// Pieces of an HTML page. Each function takes raw text and escapes it.
#pragma once

#include <span>

#include "analyzer/results/report.h"

namespace kreel::analyzer {

// <NAME class="CLASSES">TEXT</NAME>
std::string html_text(std::string_view name, std::string_view text, std::string_view classes = "");
// Returns "" if there are no items. `name` is "ul" or "ol".
std::string html_list(std::span<const std::string> items, std::string_view classes = "",
                      std::string_view name = "ul");

// As the text report shows them, without stacks and histograms. Times count from `origin`.
std::string html_facts(std::span<const Fact> facts, Time origin);
std::string html_table(const Table& table, Time origin, size_t most_rows);

}  // namespace kreel::analyzer
