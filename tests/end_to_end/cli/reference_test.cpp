// docs/reference/json.md is a promise: it must list exactly the JSON keys that the programs print.
#include <gmock/gmock.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "end_to_end/cli/samples.h"
#include "format/base/strings.h"
#include "support/help_text.h"
#include "support/json.h"

namespace kreel::test {
namespace {

using Keys = std::set<std::string>;  // as jq names them: ".rows[].name"

// What stands under one heading.
struct Entry {
  Keys keys;
  std::vector<std::string> includes;  // other headings

  void add(const Entry& other) { keys.insert(other.keys.begin(), other.keys.end()); }
};

std::vector<std::string> between(std::string_view text, char open, char close) {
  std::vector<std::string> parts;
  for (size_t at = 0; (at = text.find(open, at)) != std::string_view::npos; ++at) {
    const size_t first = at + 1;
    at = std::min(text.find(close, first), text.size());
    parts.emplace_back(text.substr(first, at - first));
  }
  return parts;
}

// A row of a table: the place of an object, and then its keys.
void read_row(std::string_view row, Entry& entry) {
  const std::vector<std::string> code = between(row, '`', '`');
  const std::string& place = code.front();
  for (size_t i = 1; i < code.size(); ++i) entry.keys.insert((place == "." ? "" : place) + "." + code[i]);
}

class Reference : public testing::Test {
 protected:
  Reference() {
    const std::string text = read_file(source_path("docs/reference/json.md"));
    Entry* entry = nullptr;
    for (const std::string_view line : split(text, '\n')) {
      if (line.starts_with('#'))
        entry = line.starts_with("### ") ? &entries[std::string(line.substr(4))] : nullptr;
      if (entry == nullptr) continue;
      if (line.starts_with("Has all of ")) entry->includes = between(line, '[', ']');
      if (line.starts_with("| `.")) read_row(line, *entry);
    }
  }

  Entry whole(const std::string& heading) const {
    if (!entries.contains(heading)) throw std::runtime_error("the reference lacks '### " + heading + "'");
    Entry entry = entries.at(heading);
    for (const std::string& other : entries.at(heading).includes) entry.add(whole(other));
    return entry;
  }

  std::map<std::string, Entry> entries;
};

void expect_same(const std::set<std::string>& program, const std::set<std::string>& reference) {
  for (const std::string& one : program)
    EXPECT_TRUE(reference.contains(one)) << "the reference lacks " << one;
  for (const std::string& one : reference) EXPECT_TRUE(program.contains(one)) << "the program lacks " << one;
}

// Keys that the trace names, such as those of events, are `*` in the reference.
void collect_keys(const Json& value, const std::string& place, const Keys& promised, Keys& found) {
  if (value.is_array()) {
    for (const Json& element : value) collect_keys(element, place + "[]", promised, found);
  }
  if (!value.is_object()) return;
  for (const auto& [name, member] : value.items()) {
    const std::string key = place + "." + name;
    if (!promised.contains(key) && promised.contains(place + ".*")) {
      found.insert(place + ".*");
      continue;
    }
    EXPECT_TRUE(!name.ends_with("_ns") || member.is_number_integer() || member.is_null()) << key;
    found.insert(key);
    collect_keys(member, key, promised, found);
  }
}

void collect_keys(const std::string& line, const Keys& promised, Keys& found) {
  const Outcome outcome = shell(line + " --json");
  EXPECT_NE(outcome.out, "") << line << ": " << outcome.err;
  for (const std::string_view object : split(trim(outcome.out), '\n'))
    collect_keys(Json::parse(object), "", promised, found);
}

TEST_F(Reference, HasEveryCommandThatPrintsJsonAndNoOther) {
  std::set<std::string> commands, promised;
  for (const std::string& command : all_commands()) {
    if (read_help(command).options.contains("--json")) commands.insert(command);
  }
  for (const auto& [heading, entry] : entries) {
    if (heading.starts_with("kreel")) promised.insert(heading);
  }
  expect_same(commands, promised);
}

Keys printed_keys(const std::string& command, const Entry& entry) {
  const std::vector<Sample> samples = samples_of(command);
  if (samples.empty()) throw std::runtime_error("samples.cpp lacks a run of " + command);
  const auto line = [&](const Sample& sample) {
    return command + " '" + sample.path() + "' " + sample.options;
  };
  Keys found;
  for (const Sample& sample : samples) collect_keys(line(sample), entry.keys, found);
  if (read_help(command).options.contains("-i,--interval"))
    collect_keys(line(samples[0]) + " -i 1h", entry.keys, found);
  return found;
}

TEST_F(Reference, HasTheJsonKeysThatTheCommandsPrint) {
  std::map<std::string, Keys> printed;
  Keys by_any;
  for (const std::string& command : all_commands()) {
    if (!read_help(command).options.contains("--json") || command == "kreel ctl") continue;
    const Keys& found = printed[command] = printed_keys(command, whole(command));
    by_any.insert(found.begin(), found.end());
  }
  ASSERT_FALSE(printed.empty());
  for (auto& [command, found] : printed) {
    SCOPED_TRACE(command);
    const Keys promised = whole(command).keys;
    // A list that several commands share, and that stayed empty in this one, shows its keys in another.
    const auto is_shown_elsewhere = [&, &own = entries.at(command).keys,
                                     &seen = found](const std::string& key) {
      const std::string place = key.substr(0, key.rfind('.'));
      const auto is_beside = [&](const std::string& other) { return other.starts_with(place + "."); };
      return !own.contains(key) && by_any.contains(key) && std::ranges::none_of(seen, is_beside);
    };
    Keys expected = promised;
    std::erase_if(expected, is_shown_elsewhere);
    expect_same(found, expected);
  }
}

TEST_F(Reference, HasTheJsonKeysOfARecordersAnswers) {
  if (geteuid() != 0) GTEST_SKIP() << "recording needs root";
  const TempDir folder;
  Process recorder({program_path("kreel-record"), "--flight", "-o", folder / "flight", "--control",
                    folder / "socket", "--ready-file", folder / "ready", "--", "sleep", "600"});
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(folder / "ready"); })) << recorder.err();
  const Keys promised = whole("kreel ctl").keys;
  Keys found;
  for (const std::string request : {"status", "snapshot", "stop"})
    collect_keys("kreel ctl " + request + " --control " + folder / "socket", promised, found);
  recorder.wait();
  expect_same(found, promised);
}

}  // namespace
}  // namespace kreel::test
