// The functions of a profile by self and total weight, with the callers and callees of the one that is
// picked.
#pragma once

#include <QSplitter>

#include "analyzer/results/profile.h"
#include "gui/panels/table_view.h"

namespace kreel::gui {

class FunctionTables : public QSplitter {
 public:
  FunctionTables();

  void show_profile(std::shared_ptr<const Profile> profile);
  // Lists the callers and callees of this function.
  void show_neighbours(const std::string& name, const std::string& module);

  // Called when the user picks a function in any of the tables.
  std::function<void(const std::string& name)> on_pick;

 private:
  void pick(const TableView& view, size_t row);

  std::shared_ptr<const Profile> profile_;
  TableView *functions_, *callers_, *callees_;
  QSplitter* neighbours_;
};

}  // namespace kreel::gui
