#include "end_to_end/script/scripts.h"

#include "format/base/strings.h"

namespace kreel::test {
namespace {

// Sums the numbers, such as "1,200", that follow each `prefix`.
int64_t sum_after(const std::string& text, const std::string& prefix) {
  int64_t sum = 0;
  for (size_t at = text.find(prefix); at != std::string::npos; at = text.find(prefix, at)) {
    at += prefix.size();
    std::string digits = text.substr(at, text.find_first_not_of("0123456789,", at) - at);
    std::erase(digits, ',');
    sum += to_integer<int64_t>(digits).value_or(0);
  }
  return sum;
}

}  // namespace

std::string Scripts::save(std::string_view lua) const {
  write_file(folder / "test.lua", "local perf, ffi = require 'perf', require 'ffi'; " + std::string(lua));
  return folder / "test.lua";
}

Outcome Scripts::run_file(const std::string& script, const Arguments& arguments) const {
  Arguments words{"script", "--pictures", folder.path(), script};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return kreel(words);
}

std::string Scripts::output(std::string_view lua, const Arguments& arguments) const {
  const Outcome outcome = run_script(lua, arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

std::string Scripts::failure(std::string_view lua, const Arguments& arguments) const {
  const Outcome outcome = run_script(lua, arguments);
  EXPECT_EQ(outcome.status, 1) << lua << "\n" << outcome.err;
  return outcome.err;
}

std::string example(std::string_view name) {
  return source_path("docs/examples/" + std::string(name) + ".lua");
}

Rows histogram_rows(std::string_view text) {
  Rows rows;
  for (const std::string_view line : split(text, '\n')) {
    const auto parts = split(line, '|');
    if (parts.size() == 3) rows.emplace_back(trim(parts[0]), to_integer<int64_t>(trim(parts[2])).value());
  }
  return rows;
}

int64_t flame_weight(const std::string& svg, const std::string& name) {
  return sum_after(svg, "<title>" + name + ": ");
}

int64_t heat_map_total(const std::string& svg) { return sum_after(svg, "<title>"); }

}  // namespace kreel::test
