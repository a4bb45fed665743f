// Escapes text from a trace for Markdown, so that it cannot become a tag, a link or a mention.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzer/results/report.h"

namespace kreel::analyzer {

// For use within a line.
std::string markdown_text(std::string_view text);
// A fenced block that none of its lines can close.
std::string markdown_block(const std::vector<std::string>& lines);
// The facts, tables and warnings that the text report shows, without stacks and histograms.
std::string to_markdown(const Report& report);

}  // namespace kreel::analyzer
