// Runs `kreel sql` on the selection. A row that has a time leads to the timeline.
#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <condition_variable>

#include "analyzer/query/sql/query_table.h"
#include "format/base/units.h"
#include "gui/look/fonts.h"
#include "gui/look/plain_text.h"
#include "gui/panels/panel.h"
#include "gui/panels/table_view.h"

namespace kreel::gui {
namespace {

constexpr size_t kMostQueryRows = 10'000;
constexpr const char* kSqlHelp =
    "Type a query above, and press Enter. For example:\n\n"
    "SELECT * FROM slices WHERE state = 'D' ORDER BY duration_ns DESC LIMIT 20\n\n"
    "The tables are events, slices, tasks, stacks, counters and gaps, and one for each kind of event.\n"
    "A row with time_ns or start_ns leads to the timeline, and with tid or cpu to a track.";

QueryTable query(const OpenTrace& trace, const Selection& selection, const std::string& text,
                 const timeline::Progress& progress) {
  TraceDatabase database(trace.reader, selection, trace.symbols);
  // SQLite reports no progress, so another thread looks whether the work has been cancelled.
  const std::jthread watcher([&](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    while (
        !sleeper.wait_for(lock, stop, std::chrono::milliseconds(50), [&] { return stop.stop_requested(); })) {
      if (!progress({})) database.interrupt();
    }
  });
  return run_to_table(database, text, trace.outline.range.begin, kMostQueryRows);
}

class SqlPanel final : public Panel {
 public:
  explicit SqlPanel(Session& session)
      : Panel(session, "SQL", {Change::selection}),
        input_(new QLineEdit),
        count_(faint_label()),
        table_(new TableView) {
    input_->setObjectName("sql_query");
    input_->setPlaceholderText("SELECT …");
    input_->setFont(fixed_font(input_->font()));
    table_->setObjectName("sql");
    controls().addWidget(input_, 1);
    controls().addWidget(count_);
    set_content(table_, input_);

    connect(input_, &QLineEdit::returnPressed, this, [this] {
      text_ = input_->text().trimmed().toStdString();
      invalidate();
    });
    table_->on_pick = [this](size_t row) {
      Focus focus = focus_on(table_->table(), row, session_.origin());
      if (const Time* end = cell_as<Time>(table_->table(), row, "end_ns"); end != nullptr && focus.range)
        focus.range->end = std::max(*end, focus.range->begin);
      focus.is_about_task = true;
      session_.set_focus(std::move(focus), Follow::zoom);
    };
  }

 private:
  void refresh() override {
    count_->clear();
    if (text_.empty()) return show_message(kSqlHelp);
    run([this, trace = session_.trace(), selection = session_.selection(),
         text = text_](const timeline::Progress& progress) {
      return [this, result = query(*trace, selection, text, progress)] {
        const Table& table = result.table;
        count_->setText(
            to_qt((table.omitted_rows > 0 ? "the first " + format_count(table.rows.size()) + " of " : "") +
                  format_count(table.rows.size() + table.omitted_rows, "row")));
        table_->show_table(table, session_.origin());
        table.rows.empty() ? show_message("The query has no rows.", result.warnings)
                           : show_content(result.warnings);
      };
    });
  }

  QLineEdit* input_;
  QLabel* count_;
  TableView* table_;
  std::string text_;  // as last entered
};

}  // namespace

Panel* make_sql_panel(Session& session) { return new SqlPanel(session); }

}  // namespace kreel::gui
