// A flame graph that hangs from the top, so that its root is in sight without scrolling.
#pragma once

#include <QAbstractScrollArea>

#include "analyzer/analyses/profile/profiler.h"
#include "gui/look/analyzer_names.h"
#include "gui/session/session.h"

namespace kreel::gui {

class FlameChart : public QAbstractScrollArea {
 public:
  using Node = uint32_t;
  using Boxes = std::vector<std::pair<QRectF, Node>>;

  explicit FlameChart(const Session& session);

  void show_profile(std::shared_ptr<const Profile> profile);
  // Those wide enough to draw, each before its children, where they are before scrolling.
  const Boxes& boxes() const { return boxes_; }
  std::string_view name_of(Node node) const { return tree_->frame_of(node).name; }
  // From the node up to the root, which is left out.
  CallStack path_of(Node node) const { return tree_->stack_of(node); }
  // "1.20 s (12.5%)"
  std::string weight_of(Node node) const;
  // The part of the whole in whose stacks a name holds `text`.
  double percent_matching(std::string_view text) const;

  std::function<void(Node)> on_pick;

 protected:
  bool viewportEvent(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  void lay_out();
  std::optional<Node> node_at(QPoint point) const;

  const Session& session_;
  std::shared_ptr<const Profile> profile_;
  const FlameTree* tree_ = nullptr;  // the profile's
  Node zoomed_ = 0;
  Boxes boxes_;
};

}  // namespace kreel::gui
