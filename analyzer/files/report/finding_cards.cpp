#include "analyzer/files/report/finding_cards.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/analyses/diagnose/diagnosis_prose.h"
#include "analyzer/files/report/html_parts.h"
#include "analyzer/render/markup.h"
#include "analyzer/render/text_report.h"
#include "analyzer/replay/replay.h"
#include "analyzer/results/calendar.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kMostCards = 20;
constexpr size_t kMostEffects = 10;

std::string time_of(const Finding& finding, const Replay& replay) {
  std::string text = to_text(finding.start, replay.origin());
  if (finding.end > finding.start) text += " to " + to_text(finding.end, replay.origin());
  const std::string clock = format_wall_time(replay.info().wall_clock, finding.start);
  return clock.empty() ? text : text + " \u00b7 " + clock;
}

std::string headed_list(std::string_view heading, const std::vector<std::string>& items,
                        std::string_view name) {
  return items.empty() ? "" : html_text("h4", heading) + html_list(items, "", name);
}

std::string draw_stack(const CallStack& stack, bool is_open) {
  std::string lines;
  for (const NamedFrame& frame : stack) lines += escape_markup(describe(frame)) + '\n';
  if (lines.empty()) return "";
  return fmt::format("<details{}><summary>Stack</summary><pre>{}</pre></details>", is_open ? " open" : "",
                     lines);
}

std::string draw_command(std::string_view label, const std::string& command) {
  return command.empty() ? "" : html_text("h4", label) + html_text("code", command);
}

std::string draw_fault(const Fault& fault, const Replay& replay, bool is_first) {
  const Finding& cause = fault.cause;
  std::vector<std::string> evidence = cause.evidence, wakers, effects;
  if (!fault.repeats.empty())
    evidence.push_back("it happened " + format_count(fault.repeats.size(), "more time"));
  for (const WakeLink& link : fault.wakers) wakers.push_back(describe(link));
  for (const Finding& effect : fault.effects) effects.push_back(effect.summary);
  if (effects.size() > kMostEffects) {
    effects.resize(kMostEffects);
    effects.push_back("and " + format_count(fault.effects.size() - kMostEffects) + " more");
  }
  return fmt::format("<article class=\"card finding {}\"><h3>{}{}</h3>", to_string(cause.severity),
                     html_text("span", to_string(cause.severity), "badge"), escape_markup(cause.summary)) +
         html_text("p", time_of(cause, replay), "faint") + html_list(evidence) +
         (cause.advice.empty() ? "" : html_text("h4", "Next step") + html_text("p", cause.advice)) +
         headed_list("Chain of wakeups (the last is the likely cause)", wakers, "ol") +
         headed_list("Probably the same fault", effects, "ul") + draw_stack(cause.stack, is_first) +
         draw_command("To see more", command_for_more(fault, replay)) +
         draw_command("To record more", command_to_record(fault)) + "</article>\n";
}

std::string draw_checks(const std::vector<Check>& checks, bool is_open) {
  std::string done, undone;
  for (const Check& check : checks) {
    std::string& list = check.ran ? done : undone;
    list += html_text("dt", check.name) + "<dd>" +
            (check.ran ? escape_markup(check.what) : escape_markup(check.lack));
    for (const std::string& note : check.notes)
      list += check.ran ? html_text("p", note, "faint") : html_text("code", note);
    list += "</dd>\n";
  }
  return fmt::format(
      "<details{}><summary>{} of {} checks ran</summary><div class=\"card\">{}{}</div></details>\n",
      is_open ? " open" : "", std::ranges::count(checks, true, &Check::ran), checks.size(),
      done.empty() ? "" : "<h4>Checked</h4><dl>" + done + "</dl>",
      undone.empty() ? ""
                     : "<h4>Not checked (with the reason, or a command that records the events)</h4><dl>" +
                           undone + "</dl>");
}

}  // namespace

std::string draw_findings(const Diagnosis& diagnosis, const Replay& replay) {
  const std::vector<Fault>& faults = diagnosis.faults;
  std::string markup;
  for (size_t i = 0; i < std::min(faults.size(), kMostCards); ++i)
    markup += draw_fault(faults[i], replay, i == 0);
  if (faults.size() > kMostCards)
    markup +=
        html_text("p", "and " + format_count(faults.size() - kMostCards, "less severe finding"), "faint");
  if (faults.empty()) {
    markup = std::ranges::any_of(diagnosis.checks, &Check::ran)
                 ? "<article class=\"card finding good\"><h3>Nothing found</h3></article>\n"
                 : "<article class=\"card finding notice\"><h3>Nothing could be checked</h3></article>\n";
  }
  return markup + draw_checks(diagnosis.checks, faults.empty());
}

}  // namespace kreel::analyzer
