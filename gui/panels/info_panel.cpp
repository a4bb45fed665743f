// What `kreel info` prints.
#include <QPlainTextEdit>

#include "analyzer/render/text_report.h"
#include "gui/look/fonts.h"
#include "gui/look/plain_text.h"
#include "gui/panels/panel.h"
#include "gui/session/named_analysis.h"

namespace kreel::gui {
namespace {

class InfoPanel final : public Panel {
 public:
  explicit InfoPanel(Session& session)
      : Panel(session, "Trace", {Change::selection}), text_(new QPlainTextEdit) {
    text_->setObjectName("info");
    text_->setReadOnly(true);
    text_->setLineWrapMode(QPlainTextEdit::NoWrap);
    text_->setFont(fixed_font(text_->font()));
    set_content(text_);
    warns_of_symbols_ = true;
  }

 private:
  void refresh() override {
    run([this, trace = session_.trace(),
         selection = session_.selection()](const timeline::Progress& progress) {
      Report report = analyse(*make_analysis("info"), *trace, selection, progress);
      // The reader may have a temporary copy, which was unpacked or imported.
      for (Fact& fact : report.facts) {
        if (fact.title == "Size") fact.value = ByteCount{trace->file_size};
      }
      return [this, report] {
        text_->setPlainText(to_qt_lines(to_text(report)));
        show_content(report.warnings);
      };
    });
  }

  QPlainTextEdit* text_;
};

}  // namespace

Panel* make_info_panel(Session& session) { return new InfoPanel(session); }

}  // namespace kreel::gui
