#include "gui/panels/flame_chart.h"

#include <fmt/core.h>

#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include "gui/look/plain_text.h"

namespace kreel::gui {
namespace {

constexpr double kNarrowestBox = 0.7;

}  // namespace

FlameChart::FlameChart(const Session& session) : session_(session) {
  setObjectName("flame");
  setFrameShape(QFrame::NoFrame);
  // Otherwise the bar would change the widths, which change the depth drawn, which could hide the bar again.
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
}

void FlameChart::show_profile(std::shared_ptr<const Profile> profile) {
  profile_ = std::move(profile);
  tree_ = &profile_->tree;
  zoomed_ = 0;
  marked_.clear();
  lay_out();
  verticalScrollBar()->setValue(0);
}

void FlameChart::mark(std::string name) {
  marked_ = std::move(name);
  const auto first =
      std::ranges::find(boxes_, marked_, [this](const auto& box) { return name_of(box.second); });
  if (first != boxes_.end())
    verticalScrollBar()->setValue(qRound(first->first.center().y()) - viewport()->height() / 2);
  viewport()->update();
}

std::string FlameChart::weight_of(Node node) const {
  const uint64_t total = tree_->total(node);
  return fmt::format("{} ({:.1f}%)", profile_->describe(total), profile_->percent(total));
}

double FlameChart::percent_matching(std::string_view text) const {
  if (tree_ == nullptr) return 0;
  uint64_t matched = 0;
  for (std::vector<Node> open{0}; !open.empty();) {
    const Node node = open.back();
    open.pop_back();
    if (node != 0 && timeline::mentions(name_of(node), text)) {
      matched += tree_->total(node);
    } else {
      open.insert(open.end(), tree_->children(node).begin(), tree_->children(node).end());
    }
  }
  return profile_->percent(matched);
}

void FlameChart::lay_out() {
  boxes_.clear();
  if (tree_ == nullptr || tree_->total() == 0) return;
  const double height = fontMetrics().height() + 3;
  for (Node node = zoomed_;; node = tree_->parent(node)) {
    boxes_.emplace_back(QRectF(), node);
    if (node == 0) break;
  }
  std::ranges::reverse(boxes_);
  for (double top = 0; auto& [box, node] : boxes_)
    box = {0, std::exchange(top, top + height), static_cast<double>(viewport()->width()), height};

  const double scale = viewport()->width() / static_cast<double>(tree_->total(zoomed_));
  for (size_t i = boxes_.size() - 1; i < boxes_.size(); ++i) {
    QPointF corner = boxes_[i].first.bottomLeft();
    for (const Node child : tree_->children(boxes_[i].second)) {
      const double width = static_cast<double>(tree_->total(child)) * scale;
      if (width >= kNarrowestBox) boxes_.emplace_back(QRectF(corner, QSizeF(width, height)), child);
      corner.rx() += width;
    }
  }
  verticalScrollBar()->setRange(0, std::max(qRound(boxes_.back().first.bottom()) - viewport()->height(), 0));
  verticalScrollBar()->setPageStep(viewport()->height());
  verticalScrollBar()->setSingleStep(qRound(height));
  viewport()->update();
}

void FlameChart::paintEvent(QPaintEvent* /*event*/) {
  const Theme& theme = session_.theme();
  QPainter painter(viewport());
  painter.fillRect(viewport()->rect(), theme.base);
  bool is_above_zoomed = true;
  for (const auto& [place, node] : boxes_) {
    is_above_zoomed = is_above_zoomed && node != zoomed_;
    const QRectF box = place.translated(0, -verticalScrollBar()->value());
    if (!box.intersects(viewport()->rect())) continue;
    const std::string_view name = name_of(node);
    // The shade depends on the name, so neighbours differ and a function has the same colour everywhere.
    const double shade = static_cast<double>(std::hash<std::string_view>{}(name) % 8) / 24;
    const FrameOrigin origin = tree_->frame_of(node).origin;
    QColor color =
        mix(origin == FrameOrigin::kernel ? theme.kernel_frame : theme.user_frame, Qt::white, shade);
    if (origin == FrameOrigin::label || is_above_zoomed) color = mix(theme.window, theme.line, 0.7);
    if (node != 0 && !session_.search().empty() && timeline::mentions(name, session_.search()))
      color = theme.match;
    if (node != 0 && name == marked_) color = theme.accent;
    painter.fillRect(box.adjusted(0, 0, box.width() > 3 ? -1 : 0, -1), color);
    painter.setPen(ink_on(color));
    if (box.width() > 24)
      draw_fitted(painter, box.adjusted(4, 0, -3, -1),
                  to_qt(node == zoomed_ ? fmt::format("{}: {}", name, weight_of(node)) : std::string(name)));
  }
}

void FlameChart::resizeEvent(QResizeEvent* /*event*/) { lay_out(); }

std::optional<FlameChart::Node> FlameChart::node_at(QPoint point) const {
  point.ry() += verticalScrollBar()->value();
  const auto found = std::ranges::find_if(
      boxes_, [&](const auto& entry) { return entry.first.contains(QPointF(point) + QPointF(0.5, 0.5)); });
  return found != boxes_.end() ? std::optional(found->second) : std::nullopt;
}

bool FlameChart::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QAbstractScrollArea::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const auto node = node_at(help->pos());
  QToolTip::showText(help->globalPos(),
                     node ? as_tooltip(to_qt(name_of(*node)) + "\n" + to_qt(weight_of(*node))) : QString(),
                     viewport());
  return true;
}

void FlameChart::mousePressEvent(QMouseEvent* event) {
  const auto node = node_at(event->pos());
  if (!node || event->button() != Qt::LeftButton) return;
  zoomed_ = *node;
  lay_out();
  on_pick(*node);
}

}  // namespace kreel::gui
