#include "analyzer/timeline/pixel_columns.h"

#include <algorithm>

namespace kreel::analyzer::timeline {
namespace {

constexpr double kLeastCover = 1e-6;

void add(PixelColumn& column, const Slice& slice, float cover) {
  const bool is_first_run = column.shares[0] == 0;
  const float part = cover / kWholeShare;
  for (size_t i = 0; i < column.shares.size(); ++i) column.shares[i] += part * slice.shares[i];
  column.is_known = true;
  if (const float blocked = part * slice.shares[2]; blocked > column.kind_share) {
    column.kind = slice.kind();
    column.kind_share = blocked;
  }
  if (slice.shares[0] == 0) return;
  const float own = slice.is_mixed ? 0 : part * slice.shares[0];
  if (slice.who == column.who) {
    column.who_share += own;
  } else if (is_first_run || own > column.who_share) {
    column.who = slice.who;
    column.who_share = own;
  }
}

}  // namespace

std::span<const Slice> fill_columns(const Track& track, const Viewport& view,
                                    std::vector<PixelColumn>& columns) {
  columns.assign(static_cast<size_t>(view.width), {});
  const auto slices = track.slices(view.range, view.pixel());
  const double width = view.width;
  const double scale = width / static_cast<double>(length(view.range).count());
  const auto x_of = [&](Time time) {
    return std::clamp(static_cast<double>((time - view.range.begin).count()) * scale, 0.0, width);
  };
  for (const Slice& slice : slices) {
    if (slice.end == view.range.begin && slice.begin < slice.end) continue;
    const double left = x_of(slice.begin), right = x_of(slice.end);
    size_t x = std::min(static_cast<size_t>(left), columns.size() - 1);
    do {
      const auto edge = static_cast<double>(x);
      const double cover = std::min(right, edge + 1) - std::max(left, edge);
      add(columns[x], slice, static_cast<float>(std::max(cover, kLeastCover)));
    } while (static_cast<double>(++x) < right);
  }
  return slices;
}

}  // namespace kreel::analyzer::timeline
