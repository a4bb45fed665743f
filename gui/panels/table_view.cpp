#include "gui/panels/table_view.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <numeric>

#include "analyzer/render/text_report.h"
#include "gui/look/plain_text.h"
#include "gui/session/focus.h"

namespace kreel::gui {
namespace {

constexpr int kWidestColumn = 260;

// The value as a number for sorting, or nothing if it is not numeric.
std::optional<double> magnitude(const Value& value) {
  if (const auto* number = value.get<int64_t>()) return static_cast<double>(*number);
  if (const auto* number = value.get<uint64_t>()) return static_cast<double>(*number);
  if (const auto* number = value.get<double>()) return *number;
  if (const auto* id = value.get<Identifier>()) return static_cast<double>(id->number);
  if (const auto* size = value.get<ByteCount>())
    return static_cast<double>(size->bytes) * (size->is_negative ? -1 : 1);
  if (const auto* duration = value.get<Duration>()) return static_cast<double>(duration->count());
  if (const auto* time = value.get<Time>()) return static_cast<double>(to_ns(*time));
  return std::nullopt;
}

}  // namespace

class TableView::Model : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  void load(Table loaded, Time origin) {
    beginResetModel();
    table = std::move(loaded);
    origin_ = origin;
    order.resize(table.rows.size());
    std::iota(order.begin(), order.end(), 0);
    shown_.clear();
    for (size_t i = 0; i < table.columns.size(); ++i) {
      const auto has_text = [&](const std::vector<Value>& row) {
        const bool* flag = row[i].get<bool>();
        return !row[i].is_null() && (flag == nullptr || *flag) && !to_text(row[i], origin).empty();
      };
      const auto first = std::ranges::find_if(table.rows, has_text);
      if (!table.columns[i].title.empty() && first != table.rows.end())
        shown_.push_back({i, magnitude((*first)[i]).has_value()});
    }
    endResetModel();
  }

  int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(order.size());
  }
  int columnCount(const QModelIndex& /*parent*/) const override { return static_cast<int>(shown_.size()); }

  QVariant data(const QModelIndex& index, int role) const override {
    if (role == Qt::TextAlignmentRole) return headerData(index.column(), Qt::Horizontal, role);
    if (role != Qt::DisplayRole && role != Qt::ToolTipRole) return {};
    const Value& value = table.rows[order[static_cast<size_t>(index.row())]][shown(index.column()).column];
    const QString text = value.is_null() ? QString() : to_qt(to_text(value, origin_));
    if (role == Qt::DisplayRole) return text;
    return shown(index.column()).is_number ? QString() : as_tooltip(text);
  }

  QVariant headerData(int section, Qt::Orientation /*orientation*/, int role) const override {
    if (section >= columnCount({})) return {};
    if (role == Qt::TextAlignmentRole)
      return (Qt::AlignVCenter | (shown(section).is_number ? Qt::AlignRight : Qt::AlignLeft)).toInt();
    return role == Qt::DisplayRole ? to_qt(column_caption(table.columns[shown(section).column])) : QVariant();
  }

  void sort(int section, Qt::SortOrder direction) override {
    if (section < 0 || section >= columnCount({})) return;
    std::vector<std::pair<std::optional<double>, std::string>> keys;
    for (const std::vector<Value>& row : table.rows) {
      const Value& value = row[shown(section).column];
      keys.emplace_back(magnitude(value), shown(section).is_number ? "" : to_text(value, origin_));
    }
    beginResetModel();
    std::ranges::stable_sort(order, [&](size_t a, size_t b) {
      return direction == Qt::AscendingOrder ? keys[a] < keys[b] : keys[b] < keys[a];
    });
    endResetModel();
  }

  Table table;
  std::vector<size_t> order;

 private:
  struct Shown {
    size_t column;
    bool is_number;
  };
  const Shown& shown(int section) const { return shown_[static_cast<size_t>(section)]; }

  std::vector<Shown> shown_;
  Time origin_{};
};

TableView::TableView() : model_(new Model(this)) {
  style_as_table(*this);
  setModel(model_);
  header()->setSortIndicator(-1, Qt::DescendingOrder);
  setSortingEnabled(true);
  header()->setStretchLastSection(false);
  on_row_picked(*this, [this](const QModelIndex& index) {
    if (on_pick) on_pick(model_->order[static_cast<size_t>(index.row())]);
  });
  connect(this, &QTreeView::activated, this, [this](const QModelIndex& index) {
    if (on_open) on_open(model_->order[static_cast<size_t>(index.row())]);
  });
}

void TableView::show_table(Table table, Time origin) {
  const auto title_of = [this](int column) {
    return model_->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString();
  };
  const Qt::SortOrder direction = header()->sortIndicatorOrder();
  if (header()->sortIndicatorSection() >= 0 && model_->columnCount({}) > 0)
    sorted_by_ = title_of(header()->sortIndicatorSection());
  header()->setSortIndicator(-1, direction);
  model_->load(std::move(table), origin);
  for (int i = 0; i < model_->columnCount({}); ++i) {
    if (title_of(i) == sorted_by_) sortByColumn(i, direction);
    const int title = fontMetrics().horizontalAdvance(title_of(i));
    const bool is_last = i + 1 == model_->columnCount({});
    setColumnWidth(
        i, std::min(std::max(sizeHintForColumn(i), title + 4) + 12, (is_last ? 3 : 1) * kWidestColumn));
  }
}

const Table& TableView::table() const { return model_->table; }

void style_as_table(QTreeView& view) {
  view.setRootIsDecorated(false);
  view.setUniformRowHeights(true);
  view.setAlternatingRowColors(true);
  view.setAllColumnsShowFocus(true);
  view.setEditTriggers(QAbstractItemView::NoEditTriggers);
  view.header()->setResizeContentsPrecision(60);
  const auto copy_row = [&view] {
    QStringList cells;
    for (int i = 0; i < view.model()->columnCount(); ++i)
      cells << view.currentIndex().siblingAtColumn(i).data().toString();
    if (view.currentIndex().isValid()) QGuiApplication::clipboard()->setText(cells.join('\t'));
  };
  view.addAction("Copy the row", QKeySequence::Copy, &view, copy_row)->setShortcutContext(Qt::WidgetShortcut);
}

void on_row_picked(QAbstractItemView& view, const std::function<void(const QModelIndex&)>& picked) {
  QObject::connect(&view, &QAbstractItemView::clicked, &view, picked);
  QObject::connect(&view, &QAbstractItemView::activated, &view, picked);
  // Watch the selection, not the current row: a view makes its first row current when it gains the focus.
  QObject::connect(
      view.selectionModel(), &QItemSelectionModel::selectionChanged, &view,
      [&view, picked](const QItemSelection& selected) {
        if (!selected.isEmpty() && view.hasFocus() && QGuiApplication::mouseButtons() == Qt::NoButton)
          picked(selected.first().topLeft());
      });
}

}  // namespace kreel::gui
