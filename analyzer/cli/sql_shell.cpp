#include "analyzer/cli/sql_shell.h"

#include <histedit.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <clocale>
#include <csignal>
#include <filesystem>

#include "analyzer/query/sql/completion.h"
#include "format/base/error.h"
#include "format/base/program.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

constexpr int kHistoryEntries = 1000;
constexpr size_t kMostListed = 60;

// Global, as a signal handler takes no context argument.
std::atomic<TraceDatabase*> interruptible = nullptr;

void on_interrupt(int /*signal*/) {
  if (TraceDatabase* database = interruptible) database->interrupt();
}

// The path of the history file, or empty if its folder cannot be created.
std::string history_path() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  const std::string folder = state != nullptr && *state == '/' ? std::string(state) + "/kreel"
                             : home != nullptr && *home == '/' ? std::string(home) + "/.local/state/kreel"
                                                               : "";
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  return error ? "" : folder + "/sql_history";
}

class Shell {
 public:
  explicit Shell(SqlSession& session)
      : session_(session),
        completer_(session.database, SqlSession::kCommands),
        history_(history_init(), history_end),
        // The prompt goes to standard error, so that it shows even if the results are redirected.
        editor_(el_init("kreel", stdin, stderr, stderr), el_end) {
    if (!history_ || !editor_) throw Error("cannot set up the terminal; give the query as an argument");
    HistEvent event{};
    ::history(history_.get(), &event, H_SETSIZE, kHistoryEntries);
    ::history(history_.get(), &event, H_SETUNIQUE, 1);
    if (!history_path_.empty()) ::history(history_.get(), &event, H_LOAD, history_path_.c_str());

    EditLine* editor = editor_.get();
    el_set(editor, EL_CLIENTDATA, this);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_PROMPT, prompt);
    el_set(editor, EL_HIST, ::history, history_.get());
    el_set(editor, EL_ADDFN, "complete", "Complete a word", complete);
    el_set(editor, EL_BIND, "^I", "complete", nullptr);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
    el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
    el_source(editor, nullptr);
  }

  void run() {
    while (!session_.has_quit) {
      int count = 0;
      const char* line = el_gets(editor_.get(), &count);
      if (line == nullptr) {
        const bool was_interrupted = count < 0 && errno == EINTR;
        std::fputs("\n", stderr);
        if (!was_interrupted) return;
        pending_.clear();
      } else if (!pending_.empty() || !trim(line).empty()) {
        pending_ += line;
        if (trim(pending_).starts_with('.') || TraceDatabase::is_complete(pending_)) submit();
      }
    }
  }

 private:
  static Shell& of(EditLine* editor) {
    void* shell = nullptr;
    el_get(editor, EL_CLIENTDATA, &shell);
    return *static_cast<Shell*>(shell);
  }

  static const char* prompt(EditLine* editor) { return of(editor).pending_.empty() ? "kreel> " : "  ...> "; }

  static unsigned char complete(EditLine* editor, int /*key*/) {
    const Shell& shell = of(editor);
    const LineInfo* line = el_line(editor);
    const Completion found = shell.completer_.complete(
        shell.pending_ + std::string(line->buffer, line->cursor), std::string(line->cursor, line->lastchar));
    if (found.choices.empty()) return CC_ERROR;
    if (found.choices.size() == 1 || found.common.size() > found.typed) {
      el_deletestr(editor, static_cast<int>(found.typed));
      el_insertstr(editor, found.common.c_str());
      return CC_REFRESH;
    }
    const size_t listed = std::min(found.choices.size(), kMostListed);
    std::fprintf(stderr, "\n%s%s\n", join(std::span(found.choices).first(listed), "  ").c_str(),
                 listed < found.choices.size() ? "  ..." : "");
    return CC_REDISPLAY;
  }

  void submit() {
    const std::string text(trim(std::exchange(pending_, {})));
    std::string entry = text;
    // One line is easier to edit, but after joining lines a "--" comment would swallow the rest.
    if (entry.find("--") == std::string::npos) std::ranges::replace(entry, '\n', ' ');
    HistEvent event{};
    ::history(history_.get(), &event, H_ENTER, entry.c_str());
    if (!history_path_.empty()) ::history(history_.get(), &event, H_SAVE, history_path_.c_str());
    try {
      session_.run(text);
    } catch (const Error& error) {
      print_message("kreel", error.what());
    }
  }

  SqlSession& session_;
  Completer completer_;
  std::string history_path_ = history_path();
  std::unique_ptr<History, void (*)(History*)> history_;
  std::unique_ptr<EditLine, void (*)(EditLine*)> editor_;
  std::string pending_;  // the lines of a statement that has not ended
};

}  // namespace

void run_sql_shell(SqlSession& session) {
  // libedit drops characters that are invalid in the locale, but SQL is always UTF-8.
  if (std::setlocale(LC_CTYPE, "C.UTF-8") == nullptr) std::setlocale(LC_CTYPE, "");
  Shell shell(session);
  interruptible = &session.database;
  const std::unique_ptr<TraceDatabase, void (*)(TraceDatabase*)> release(
      &session.database, [](TraceDatabase*) { interruptible = nullptr; });
  struct sigaction action{};
  action.sa_handler = on_interrupt;
  ::sigaction(SIGINT, &action, nullptr);
  std::fputs("End a statement with a semicolon. Try .tables or .help.\n", stderr);
  shell.run();
}

}  // namespace kreel::analyzer
