// The frame of an HTML page: its styles, its heading, and links to its sections.
#pragma once

#include <span>
#include <string>

namespace kreel::analyzer {

struct PageSection {
  std::string title;
  std::string remark;
  std::string markup;
};

// `heading` is markup, and the other texts are raw.
std::string html_page(std::string_view title, std::string_view heading, std::span<const PageSection> sections,
                      std::string_view footnote);

inline std::string card(const std::string& markup) { return "<div class=\"card\">" + markup + "</div>\n"; }

}  // namespace kreel::analyzer
