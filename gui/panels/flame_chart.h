// A flame graph drawn with its root at the top, so that the root is visible without scrolling.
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
  // The boxes that are wide enough to draw, parents before children. Positions ignore scrolling.
  const Boxes& boxes() const { return boxes_; }
  std::string_view name_of(Node node) const { return tree_->frame_of(node).name; }
  // The stack from `node` up to the root, without the root.
  CallStack path_of(Node node) const { return tree_->stack_of(node); }
  // "1.20 s (12.5%)"
  std::string weight_of(Node node) const;
  // The percentage of the total weight in stacks where a function's name contains `text`.
  double percent_matching(std::string_view text) const;

  // Marks the boxes of the function with this name, as the search does its matches.
  void mark(std::string name);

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
  const FlameTree* tree_ = nullptr;  // points into profile_
  Node zoomed_ = 0;
  std::string marked_;
  Boxes boxes_;
};

}  // namespace kreel::gui
