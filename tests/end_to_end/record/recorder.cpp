#include "recorder.h"

#include <unistd.h>

#include <filesystem>

namespace kreel::test {

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

char state_of(const Process& process) {
  const std::string stat = read_file("/proc/" + std::to_string(process.pid()) + "/stat");
  return stat.at(stat.rfind(')') + 2);
}

void Recorder::SetUp() {
  if (geteuid() != 0) GTEST_SKIP() << "recording tracepoints needs root";
}

Arguments Recorder::recorder(const Arguments& arguments) const {
  return Arguments{program_path("kreel-record"), "-o", trace, "--control", folder / "socket"} + arguments;
}

Outcome Recorder::record(const Arguments& arguments, const Arguments& steps) const {
  const Outcome outcome = run(recorder(arguments + Arguments{"--"} + workload(steps)));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome;
}

std::unique_ptr<Process> Recorder::start(const Arguments& arguments) const {
  unlink((folder / "ready").c_str());
  auto process = std::make_unique<Process>(recorder(Arguments{"--ready-file", folder / "ready"} + arguments));
  eventually([&] { return exists(folder / "ready") || state_of(*process) == 'Z'; });
  if (!exists(folder / "ready")) throw std::runtime_error(process->err());
  return process;
}

Outcome Recorder::ctl(const Arguments& arguments) const {
  return kreel(Arguments{"ctl", "--control", folder / "socket"} + arguments);
}

Json Recorder::status() const { return kreel_json({"ctl", "status", "--control", folder / "socket"}); }

void Recorder::await(std::string_view name) const {
  if (!eventually([&] { return exists(folder / name); })) throw std::runtime_error("no " + folder / name);
}

std::vector<Json> Recorder::events(const std::string& selector, const std::string& path) {
  std::vector<Json> lines = kreel_json_lines({"trace", "-e", selector, path});
  std::erase_if(lines, [](const Json& line) { return !line.contains("fields"); });
  return lines;
}

Json Recorder::gaps(std::string_view reason) const {
  for (const Json& row : info().value("gaps", Json::array())) {
    if (row.at("reason") == reason) return row;
  }
  return nullptr;
}

std::vector<std::string> Recorder::files(std::string_view prefix) const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
    if (entry.path().filename().string().starts_with(prefix)) names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace kreel::test
