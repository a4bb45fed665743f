#include "analyzer/render/flame_svg.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <queue>
#include <ranges>

#include "analyzer/render/assets.h"
#include "analyzer/render/markup.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

// Browsers stay responsive with up to this many boxes.
constexpr size_t kMostBoxes = 12'000;
constexpr int kRowHeight = 18, kToolbarHeight = 38, kLineHeight = 18;
// Widths in percent. Until the script runs, a box below kNarrow has no text, and one below kThin is hidden.
constexpr double kNarrow = 2.5, kThin = 0.03;

struct Box {
  uint32_t node = 0;
  uint64_t start = 0;
  int depth = 0;
};

// The weight that a node must pass to be drawn.
uint64_t find_threshold(const FlameTree& tree) {
  if (tree.size() <= kMostBoxes) return 0;
  std::priority_queue<uint64_t, std::vector<uint64_t>, std::greater<>> heaviest;
  for (uint32_t node = 0; node < tree.size(); ++node) {
    if (heaviest.size() > kMostBoxes && tree.total(node) <= heaviest.top()) continue;
    heaviest.push(tree.total(node));
    if (heaviest.size() > kMostBoxes + 1) heaviest.pop();
  }
  return heaviest.top();
}

// Each box comes before those below it, which the script relies on.
std::vector<Box> lay_out(const FlameTree& tree, uint64_t threshold) {
  std::vector<Box> boxes, pending{{}};
  while (!pending.empty() && tree.total() > 0) {
    const Box box = boxes.emplace_back(pending.back());
    pending.pop_back();
    uint64_t end = box.start + (tree.total(box.node) - tree.self(box.node));
    for (const uint32_t child : tree.children(box.node) | std::views::reverse) {
      end -= tree.total(child);
      if (tree.total(child) > threshold) pending.push_back({child, end, box.depth + 1});
    }
  }
  return boxes;
}

// A function has the same shade everywhere.
std::string colour_class(const FlameFrame& frame) {
  if (frame.origin == FrameOrigin::label) return "label";
  unsigned sum = 0;
  for (const char c : frame.name) sum = sum * 31 + static_cast<unsigned char>(c);
  return fmt::format("{}{}", frame.origin == FrameOrigin::kernel ? "kernel" : "user", sum / 4 % 4);
}

// The samples of a box or a function in a comparison.
struct WeightChange {
  double after = 0, before = 0;  // both for the same time

  double factor() const { return std::max(before, after) / std::max(std::min(before, after), 1.0); }
  // 1 or -1 if chance does not explain the change, and otherwise 0.
  int direction(double scale) const {
    if (std::abs(after - before) < 3 * std::sqrt(after + before * scale)) return 0;
    return after > before ? 1 : -1;
  }
};

WeightChange change_of(const Profile& profile, uint32_t node) {
  return {static_cast<double>(profile.tree.total(node)),
          static_cast<double>(profile.baseline[node]) * profile.baseline_scale};
}

// By frame, over all its stacks. Empty if the profile is no comparison.
std::vector<WeightChange> changes_of_functions(const Profile& profile) {
  std::vector<WeightChange> changes(profile.baseline.empty() ? 0 : profile.tree.frames.size());
  for (uint32_t node = 0; node < profile.baseline.size(); ++node) {
    changes[profile.tree.frame(node)].after += change_of(profile, node).after;
    changes[profile.tree.frame(node)].before += change_of(profile, node).before;
  }
  return changes;
}

// A box has a colour only if its function changed too. Otherwise one new caller would colour all below it.
std::string change_class(const Profile& profile, uint32_t node, const WeightChange& function) {
  const WeightChange box = change_of(profile, node);
  const int direction = box.direction(profile.baseline_scale);
  if (box.factor() < 1.25 || direction == 0 || direction != function.direction(profile.baseline_scale))
    return "label";
  return fmt::format("{}{}", direction > 0 ? "more" : "less", box.factor() >= 2 ? 1 : 0);
}

std::string describe_weight(const Profile& profile, uint32_t node) {
  const std::string own = profile.describe(profile.tree.total(node));
  if (profile.baseline.empty()) return own;
  const double before = change_of(profile, node).before;
  return own + "; before, in the same time: " +
         profile.describe(static_cast<uint64_t>(std::min(before + 0.5, 1e18)));
}

std::string draw_box(const Profile& profile, const Box& box, std::span<const WeightChange> functions) {
  const FlameFrame& frame = profile.tree.frame_of(box.node);
  const uint64_t total = profile.tree.total(box.node);
  const double width = profile.percent(total);
  return fmt::format(
      R"(<svg class="box {}{}" x="{:.7g}%" y="{}" width="{:.7g}%" height="{}"><title>{}{}: {} ({:.2f}%)</title>)"
      R"(<rect width="100%" height="100%" rx="2"/><text x="4" y="13">{}</text></svg>)"
      "\n",
      functions.empty() ? colour_class(frame)
                        : change_class(profile, box.node, functions[profile.tree.frame(box.node)]),
      width < kThin     ? " gone narrow"
      : width < kNarrow ? " narrow"
                        : "",
      profile.percent(box.start), box.depth * kRowHeight, width, kRowHeight - 1, escape_markup(frame.name),
      frame.module.empty() ? "" : " [" + escape_markup(frame.module) + "]",
      describe_weight(profile, box.node), width, escape_markup(frame.name));
}

// SVG does not break lines.
std::vector<std::string> wrap(std::string_view text) {
  constexpr size_t kLineLength = 140;
  std::vector<std::string> lines(1);
  for (const std::string_view word : split(text, ' ')) {
    if (!lines.back().empty() && lines.back().size() + word.size() > kLineLength) lines.emplace_back();
    lines.back().append(lines.back().empty() ? "" : " ").append(word);
  }
  return lines;
}

struct FlameDrawing {
  std::string markup;
  int height = 0;
};

FlameDrawing draw_graph(const Profile& profile, int top) {
  const uint64_t threshold = find_threshold(profile.tree);
  const std::vector<Box> boxes = lay_out(profile.tree, threshold);
  if (boxes.empty())
    return {fmt::format(R"(<text class="note" y="{}">Nothing to show.</text>)", top + 24), top + 36};

  std::string markup;
  if (threshold > 0) {
    markup = fmt::format(R"(<text class="note" y="{}">Boxes of {} or less are not drawn.</text>)", top + 12,
                         profile.describe(threshold));
    top += kLineHeight;
  }
  markup += fmt::format(
      R"(<foreignObject y="{}" width="100%" height="{}"><div xmlns="http://www.w3.org/1999/xhtml" class="tools">)"
      R"(<input type="search" placeholder="Search functions" aria-label="Search functions" spellcheck="false"/>)"
      R"(<button type="button" disabled="">Reset zoom</button><output></output>)"
      R"({}</div></foreignObject>)"
      "\n"
      R"(<svg class="boxes" y="{}"{}>)"
      "\n",
      top, kToolbarHeight,
      profile.baseline.empty()
          ? R"(<span class="key kernel">kernel</span><span class="key user">user</span>)"
          : R"(<span class="key more">more than before</span><span class="key less">less</span>)",
      top + kToolbarHeight, threshold > 0 ? R"( data-partial="")" : "");
  const std::vector<WeightChange> functions = changes_of_functions(profile);
  for (const Box& box : boxes) markup += draw_box(profile, box, functions);
  markup += "</svg>\n";
  const int height = top + kToolbarHeight + (std::ranges::max(boxes, {}, &Box::depth).depth + 1) * kRowHeight;
  return {std::move(markup), height};
}

}  // namespace

std::string draw_flame_element(const Profile& profile) {
  const FlameDrawing graph = draw_graph(profile, 0);
  return fmt::format("<svg class=\"flame\" width=\"100%\" height=\"{}\">\n{}</svg>\n", graph.height,
                     graph.markup);
}

std::string draw_flame_file(const Profile& profile, std::span<const Warning> warnings) {
  constexpr int kMargin = 12;
  const std::string title = escape_markup(profile.title);
  int top = 30;
  std::string heading =
      fmt::format(R"(<text class="heading" y="{}">{}<tspan class="note" dx="10">{}</tspan></text>)", top,
                  title, profile.describe(profile.tree.total()));
  for (const Warning& warning : warnings) {
    for (const std::string& line : wrap(warning.text))
      heading +=
          fmt::format(R"(<text class="warning" y="{}">{}</text>)", top += kLineHeight, escape_markup(line));
  }
  const FlameDrawing graph = draw_graph(profile, top + kMargin);
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" class="flame file" width="100%" height="{}">
<title>{}</title>
<style><![CDATA[
{}]]></style>
<rect class="paper" width="100%" height="100%"/>
<svg x="1%" width="98%">
{}
{}</svg>
<script><![CDATA[
{}]]></script>
</svg>
)",
                     graph.height + kMargin, title, assets::kFlameStyle, heading, graph.markup,
                     assets::kFlameScript);
}

}  // namespace kreel::analyzer
