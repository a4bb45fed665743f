#include "analyzer/files/report/html_page.h"

#include <fmt/core.h>

#include "analyzer/files/report/html_parts.h"
#include "analyzer/render/assets.h"
#include "analyzer/render/markup.h"
#include "format/base/version.h"

namespace kreel::analyzer {
namespace {

// The Content-Security-Policy is a second defence: even if escaping fails, the page loads nothing remote.
constexpr std::string_view kPage = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{page_style}{flame_style}</style>
</head>
<body>
<header><h1>{title}</h1>{heading}</header>
<nav><div>{links}</div></nav>
<main>
{sections}</main>
<footer>Written by kreel {version}. {footnote}</footer>
<script>
{script}</script>
</body>
</html>
)";

}  // namespace

std::string html_page(std::string_view title, std::string_view heading, std::span<const PageSection> sections,
                      std::string_view footnote) {
  std::string links, markup;
  size_t number = 0;
  for (const PageSection& section : sections) {
    const std::string name = escape_markup(section.title);
    links += fmt::format(R"(<a href="#part{}">{}</a>)", ++number, name);
    markup += fmt::format("<section id=\"part{}\"><h2>{}{}</h2>\n{}</section>\n", number, name,
                          html_text("small", section.remark), section.markup);
  }
  return fmt::format(kPage, fmt::arg("title", escape_markup(title)),
                     fmt::arg("page_style", assets::kPageStyle), fmt::arg("flame_style", assets::kFlameStyle),
                     fmt::arg("heading", heading), fmt::arg("links", links), fmt::arg("sections", markup),
                     fmt::arg("version", version()), fmt::arg("footnote", escape_markup(footnote)),
                     fmt::arg("script", assets::kFlameScript));
}

}  // namespace kreel::analyzer
