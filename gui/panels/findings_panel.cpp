// What `diagnose` found, worst first. A click goes to the evidence.
#include <absl/strings/ascii.h>

#include <QPainter>

#include "analyzer/analyses/diagnose/diagnosis.h"
#include "analyzer/timeline/viewport.h"
#include "format/base/units.h"
#include "gui/look/fonts.h"
#include "gui/look/plain_text.h"
#include "gui/panels/panel.h"
#include "gui/panels/table_view.h"
#include "gui/panels/wrapped_item.h"

namespace kreel::gui {
namespace {

constexpr size_t kMostFindings = 500;
constexpr int kHeadingRole = Qt::UserRole, kSeverityRole = Qt::UserRole + 1, kOutsideRole = Qt::UserRole + 2;

std::string kind_words(std::string kind) {
  std::ranges::replace(kind, '-', ' ');
  if (!kind.empty()) kind[0] = absl::ascii_toupper(kind[0]);
  return kind;
}

// The focus for a fault's cause, with sections added for its chain of wakers and its effects.
Focus focus_on_fault(const Fault& fault) {
  Focus focus = focus_on(fault.cause);
  Focus::Section wakers{"Chain of wakeups"}, effects{"Probably the same fault"};
  for (const WakeLink& link : fault.wakers) wakers.fields.emplace_back("", describe(link));
  for (const Finding& effect : fault.effects) effects.fields.emplace_back("", effect.summary);
  if (!fault.cause.advice.empty()) focus.notes.push_back("Next step: " + fault.cause.advice);
  if (!fault.repeats.empty())
    focus.notes.push_back("It happened " + format_count(fault.repeats.size(), "more time") + ".");
  for (const Focus::Section& section : {wakers, effects}) {
    if (!section.fields.empty()) focus.sections.push_back(section);
  }
  return focus;
}

// What `diagnose` prints below its findings.
Focus focus_on_checks(const Diagnosis& diagnosis) {
  Focus::Section limits{"Limits of these checks"}, idle{"Not checked, because there was nothing to look at"},
      lacking{"Not checked, because the trace lacks the events"}, checked{"Checked"};
  for (const Check& check : diagnosis.checks) {
    if (check.ran) checked.fields.emplace_back("", check.name + ": " + check.what);
    if (!check.lack.empty()) idle.fields.emplace_back("", check.name + ": " + check.lack);
    for (const std::string& note : check.notes)
      (check.ran ? limits : lacking)
          .fields.emplace_back("", check.name + (check.ran ? ": " : ": record with ") + note);
  }
  Focus focus{.title = format_count(checked.fields.size(), "check") + " ran, with " +
                       format_count(limits.fields.size(), "limit") + "; " +
                       format_count(diagnosis.checks.size() - checked.fields.size()) + " could not run",
              .sections = {limits, idle, lacking, checked}};
  std::erase_if(focus.sections, [](const Focus::Section& section) { return section.fields.empty(); });
  return focus;
}

// A heading in the severity's colour, above the wrapped summary.
class FindingCard : public WrappedItem {
 public:
  FindingCard(const Session& session, QListWidget* list) : WrappedItem(session, list) {}

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    return text_size(option, index, kLeft + kRight) + QSize(0, option.fontMetrics.height() + 2 * kTop + 2);
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const auto severity = static_cast<Severity>(index.data(kSeverityRole).toInt());
    const bool is_finding = index.data(kSeverityRole).isValid();
    const QColor color = is_finding ? theme().of(severity) : theme().faint;
    const QRect card = option.rect;
    painter->save();
    if (option.state.testFlag(QStyle::State_Selected)) painter->fillRect(card, option.palette.highlight());
    painter->fillRect(card.left(), card.bottom(), card.width(), 1, theme().line);
    if (index.data(kOutsideRole).toBool()) painter->setOpacity(0.45);
    painter->fillRect(card.left() + 6, card.top() + kTop, 3, card.height() - 2 * kTop, color);
    const QRect text = card.adjusted(kLeft, kTop, -kRight, -kTop);
    const QRect heading(text.topLeft(), QSize(text.width(), option.fontMetrics.height()));
    painter->setPen(theme().faint);
    if (is_finding) draw_fitted(*painter, heading, to_qt(to_string(severity)), Qt::AlignRight);
    painter->setPen(theme().text);
    painter->drawText(text.adjusted(0, heading.height() + 2, 0, 0), Qt::TextWordWrap,
                      index.data().toString());
    painter->setFont(emboldened(option.font));
    painter->setPen(color);
    draw_fitted(*painter, heading.adjusted(0, 0, -60, 0), index.data(kHeadingRole).toString());
    painter->restore();
  }

 private:
  static constexpr int kLeft = 16, kRight = 8, kTop = 6;
};

class FindingsPanel final : public Panel {
 public:
  explicit FindingsPanel(Session& session)
      : Panel(session, "Findings", {Change::survey, Change::problem}), list_(new QListWidget) {
    list_->setObjectName("findings");
    list_->setItemDelegate(new FindingCard(session, list_));
    set_content(list_);
    on_row_picked(*list_, [this](const QModelIndex& index) {
      const auto row = static_cast<size_t>(index.row());
      session_.set_focus(row < found_.size() ? found_[row].focus : checks_, Follow::zoom);
    });
    session.on({Change::selection}, [this] { dim_unselected(); });
  }

 private:
  // The findings come from the same pass over the trace as the tracks.
  void refresh() override {
    if (const timeline::Survey* survey = session_.survey())
      return show_findings(survey->diagnosis, survey->diagnosis_warnings);
    show_message(session_.problem().empty() ? "Reading the trace…" : to_qt_lines(session_.problem()));
  }

  void show_findings(const Diagnosis& diagnosis, const Warnings& warnings) {
    list_->clear();
    found_.clear();
    for (const Fault& fault :
         std::span(diagnosis.faults).first(std::min(diagnosis.faults.size(), kMostFindings))) {
      const Finding& finding = fault.cause;
      const std::string kind = kind_words(std::string(to_string(finding.kind)));
      found_.push_back({kind + ", " + format_duration(elapsed(finding.start, finding.end)), finding.severity,
                        focus_on_fault(fault)});
      auto* item = new QListWidgetItem(to_qt(finding.summary), list_);
      item->setData(kHeadingRole, to_qt(kind));
      item->setData(kSeverityRole, static_cast<int>(finding.severity));
    }
    checks_ = focus_on_checks(diagnosis);
    const bool has_checked = std::ranges::any_of(diagnosis.checks, &Check::ran);
    (new QListWidgetItem(to_qt(checks_.title), list_))
        ->setData(kHeadingRole, !found_.empty() ? "What was checked"
                                : has_checked   ? "Nothing found"
                                                : "Nothing could be checked");
    session_.set_flags("findings", found_);
    dim_unselected();
    show_content(warnings);
  }

  // Findings are computed from the whole trace, so a selection only dims those that lie outside it.
  void dim_unselected() {
    const Selection& selection = session_.selection();
    for (int i = 0; i < std::ssize(found_); ++i) {
      const Focus& focus = found_[static_cast<size_t>(i)].focus;
      list_->item(i)->setData(kOutsideRole, !selection.range.touches(focus.range->begin, focus.range->end) ||
                                                !selection.has_cpu(focus.place.cpu));
    }
  }

  QListWidget* list_;
  std::vector<Flag> found_;
  Focus checks_;  // the last item
};

}  // namespace

Panel* make_findings_panel(Session& session) { return new FindingsPanel(session); }

}  // namespace kreel::gui
