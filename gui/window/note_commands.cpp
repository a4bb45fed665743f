#include "gui/window/note_commands.h"

#include <QInputDialog>
#include <QLineEdit>
#include <QMessageBox>

#include "gui/look/plain_text.h"

namespace kreel::gui {
namespace {

std::optional<Annotation> focused_note(const Session& session) {
  return session.focus() ? session.focus()->note : std::nullopt;
}

TimeRange place_of_new_note(const Session& session) {
  if (session.has_range()) return session.selected_range();
  if (session.focus() && session.focus()->range) return *session.focus()->range;
  const Time middle = session.view().begin + timeline::length(session.view()) / 2;
  return {middle, middle};
}

}  // namespace

void write_note(Session& session, QWidget& window) {
  std::optional<Annotation> old = focused_note(session);
  if (old && session.has_range() && old->range != session.selected_range()) old.reset();
  const TimeRange range = old ? old->range : place_of_new_note(session);
  auto* dialog = new QInputDialog(&window);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(old ? "Change the note" : "Add a note");
  dialog->setLabelText("Ctrl+S saves the notes in a copy of the trace.");
  dialog->setTextValue(old ? QString::fromStdString(old->text) : QString());
  // A character takes up to three bytes for each of the units that Qt counts.
  dialog->findChild<QLineEdit*>()->setMaxLength(Annotations::kLongestText / 3);
  dialog->resize(480, dialog->height());
  QObject::connect(dialog, &QInputDialog::textValueSelected, &window,
                   [&session, old, range](const QString& text) {
                     if (!text.trimmed().isEmpty())
                       session.replace_note(old, Annotation{range, text.trimmed().toStdString()});
                   });
  dialog->open();
}

void delete_note(Session& session) {
  const std::optional<Annotation> note = focused_note(session);
  note ? session.replace_note(note, std::nullopt)
       : session.say("First pick a note, with a click or Shift+N.");
}

void go_to_next_note(Session& session) {
  const std::vector<Annotation>& notes = session.notes();
  if (notes.empty()) return session.say("There are no notes. N adds one.");
  const auto current = std::ranges::find(notes, focused_note(session).value_or(Annotation{}));
  const bool goes_round = notes.end() - current <= 1;
  session.set_focus(focus_on(goes_round ? notes.front() : current[1], session.origin()), Follow::zoom);
}

bool may_discard_notes(const Session& session, QWidget& window) {
  return !session.has_unsaved_notes() ||
         QMessageBox::warning(
             &window, "Unsaved notes", "Some notes are not saved. Ctrl+S saves them in a copy of the trace.",
             QMessageBox::Discard | QMessageBox::Cancel, QMessageBox::Cancel) == QMessageBox::Discard;
}

}  // namespace kreel::gui
