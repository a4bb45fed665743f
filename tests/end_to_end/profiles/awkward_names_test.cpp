// A task's name is any 15 bytes, and must stay harmless text in every output.
#include <gmock/gmock.h>
#include <iconv.h>

#include <set>

#include "awkward_trace.h"
#include "format/base/strings.h"
#include "support/json.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;
using testing::Not;

bool is_utf8(std::string text) {
  iconv_t converter = iconv_open("UTF-32", "UTF-8");
  std::string wide(4 * text.size() + 4, '\0');
  char *in = text.data(), *out = wide.data();
  size_t in_left = text.size(), out_left = wide.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  return in_left == 0;
}

void expect_plain_text(const std::string& text) {
  EXPECT_TRUE(is_utf8(text));
  EXPECT_TRUE(std::ranges::none_of(text, [](char c) { return c >= 0 && c < ' ' && c != '\n' && c != '\t'; }));
  EXPECT_EQ(text.find("\nSPLIT"), std::string::npos);
}

std::vector<std::string_view> lines_of(std::string_view text) { return split(trim(text), '\n'); }

std::vector<std::string> cells_of(std::string_view line) {
  std::vector<std::string> cells(1);
  bool is_quoted = false;
  for (const char c : line) {
    is_quoted ^= c == '"';
    if (c == ',' && !is_quoted) {
      cells.emplace_back();
    } else if (c != '"') {
      cells.back() += c;
    }
  }
  return cells;
}

void expect_safe_csv(const std::string& text) {
  const auto lines = lines_of(text);
  for (const std::string_view line : lines) {
    EXPECT_EQ(cells_of(line).size(), cells_of(lines[0]).size()) << line;
    for (const std::string& cell : cells_of(line)) EXPECT_FALSE(cell.starts_with('=')) << line;
  }
}

class AwkwardNames : public testing::Test {
 protected:
  Outcome run_on_trace(Arguments arguments) {
    arguments.push_back(path);
    return kreel(arguments);
  }

  // False if the command does not run on a trace with no more than these arguments.
  bool check_every_format(const Arguments& command) {
    SCOPED_TRACE(join(command, " "));
    bool runs = false;
    for (const std::string format : {"", "--json", "--csv"}) {
      Arguments arguments = command;
      if (!format.empty()) arguments.push_back(format);
      const Outcome outcome = run_on_trace(arguments);
      expect_plain_text(outcome.out + outcome.err);
      if (outcome.status != 0) continue;
      runs = true;
      if (format == "--csv") expect_safe_csv(outcome.out);
      if (format != "--json") continue;
      for (const std::string_view line : lines_of(outcome.out)) EXPECT_TRUE(Json::accept(line)) << line;
    }
    return runs;
  }

  TraceBuilder trace;
  const std::string path = write_awkward_trace(trace);
};

TEST_F(AwkwardNames, StayTextInEveryCommandThatTheHelpLists) {
  const std::string help = kreel({"--help"}).out;
  const size_t first = help.find("Look inside:");
  std::set<std::string> ran;
  for (const std::string_view line :
       lines_of(std::string_view(help).substr(first, help.find("Examples:") - first))) {
    if (!line.starts_with("  ")) continue;
    const std::string name(line.substr(2, line.find("  ", 2) - 2));
    const auto words = split(name, ' ');
    if (check_every_format({words.begin(), words.end()})) ran.insert(name);
  }
  EXPECT_THAT(
      ran, testing::IsSupersetOf({"info", "trace", "verify", "counters", "kmemleak", "lockup", "task-state",
                                  "latency runqueue", "latency irq", "diagnose", "profile", "flame"}));
}

TEST_F(AwkwardNames, StayTextWhereOptionsBringThemOut) {
  const std::vector<Arguments> commands{{"info", "--privacy"},
                                        {"profile", "--by", "task"},
                                        {"flame", "--off-cpu"},
                                        {"counters", "--samples"},
                                        {"task-state", "--than", "1ms"},
                                        {"latency", "syscalls", "--by", "comm", "--than", "1us", "--detail"},
                                        {"latency", "runqueue", "--than", "1us", "--detail"},
                                        {"multi-trace", "-e", "irq:irq_handler_entry", "-e",
                                         "irq:irq_handler_exit", "--key", "comm", "--than", "1us"}};
  for (const Arguments& command : commands) {
    EXPECT_TRUE(check_every_format(command)) << command[0];
    EXPECT_THAT(run_on_trace(command).out, HasSubstr("=1+1")) << command[0];
  }
}

TEST_F(AwkwardNames, KeepAFoldedStackToItsLineAndItsFrames) {
  const std::vector<std::pair<Arguments, size_t>> commands{
      {{"flame", "--folded"}, 4}, {{"flame", "--folded", "--leaks"}, 3}, {{"kmemleak", "--folded"}, 3}};
  for (const auto& [command, depth] : commands) {
    const std::string text = run_on_trace(command).out;
    expect_plain_text(text);
    EXPECT_EQ(lines_of(text).size(), kAwkwardNames.size());
    for (const std::string_view line : lines_of(text)) {
      EXPECT_EQ(split(line, ';').size(), depth) << line;
      EXPECT_FALSE(line.starts_with(';')) << line;
      EXPECT_TRUE(to_integer<uint64_t>(line.substr(line.rfind(' ') + 1))) << line;
    }
  }
}

TEST_F(AwkwardNames, AreNoMarkupInSvgAndHtml) {
  for (const Arguments& command : {Arguments{"flame", "-o", "-"}, Arguments{"report", "-o", "-"}}) {
    const std::string text = run_on_trace(command).out;
    expect_plain_text(text);
    EXPECT_THAT(text, HasSubstr("&#60;b&#62;&#38;&#34;"));
    EXPECT_EQ(text.find("<b>&\""), std::string::npos);
  }
}

TEST_F(AwkwardNames, AreNoMarkupInMarkdown) {
  const std::string text = run_on_trace({"diagnose", "--markdown"}).out;
  expect_plain_text(text);
  EXPECT_THAT(text, HasSubstr("1+1"));
  bool is_in_code = false;
  for (const std::string_view line : lines_of(text)) {
    is_in_code ^= line.starts_with("```");
    if (!is_in_code) EXPECT_THAT(line, Not(HasSubstr("<b>")));
  }
}

}  // namespace
}  // namespace kreel::test
