#include "workshop.h"

#include <signal.h>
#include <unistd.h>

#include <sstream>

namespace kreel::test {
namespace {

constexpr const char* kCompile =
    "gcc -O1 -fno-omit-frame-pointer -fno-optimize-sibling-calls -Wl,--build-id ";

std::string program_source(const std::string& name) {
  return source_path("tests/end_to_end/symbols/programs/" + name);
}

}  // namespace

void Workshop::SetUp() {
#ifndef __x86_64__
  GTEST_SKIP() << "the planted program is written for x86-64";
#endif
  if (geteuid() != 0) GTEST_SKIP() << "recording tracepoints needs root";
  sh("mkdir bin home");
}

Outcome Workshop::sh(const std::string& command) const {
  Outcome outcome = shell("set -e; cd " + folder_.path() + "; " + command);
  EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.err;
  return outcome;
}

void Workshop::build(const std::string& flags, const std::string& name) const {
  sh(kCompile + program_source("planted.c") + " -o bin/" + name + " " + flags);
}

void Workshop::build_crowd() const { sh(kCompile + program_source("crowd.c") + " -o bin/crowd -pthread"); }

void Workshop::build_with_library(const std::string& flags) const {
  sh(kCompile + program_source("library.c") + " -shared -fPIC -o bin/libplanted.so " + flags);
  build("-Wl,--no-as-needed -Lbin -lplanted '-Wl,-rpath,$ORIGIN' " + flags);
}

Outcome Workshop::record(const std::string& rest) const {
  return sh(std::string("kreel-record -q -e '") + kMarks + "' " + rest);
}

void Workshop::start_recorder(const std::string& rest) {
  recorder_.emplace(Arguments{"bash", "-c",
                              "cd " + folder_.path() + "; exec " + program_path("kreel-record") +
                                  " -q --ready-file ready -e '" + kMarks + "' " + rest});
  await("ready");
}

Outcome Workshop::stop_recorder() {
  recorder_->signal(SIGINT);
  return recorder_->wait();
}

bool Workshop::recorder_holds(const std::string& name) const {
  return shell("ls -l /proc/" + std::to_string(recorder_->pid()) + "/fd").out.find(name) != std::string::npos;
}

void Workshop::await(const std::string& name) const {
  ASSERT_TRUE(eventually([&] { return access((folder_ / name).c_str(), F_OK) == 0; })) << name;
}

Outcome Workshop::replay(const std::string& arguments, const std::string& environment) const {
  return sh("env -i HOME=$PWD/home " + environment + " " + program_path("kreel") + " " + arguments);
}

std::vector<Names> Workshop::stacks(const std::string& arguments, const std::string& environment) const {
  std::istringstream lines(replay("trace --json " + arguments, environment).out);
  std::vector<Names> found;
  for (std::string line; std::getline(lines, line);) found.push_back(Json::parse(line).at("stack"));
  return found;
}

std::vector<Names> Workshop::stacks_without_binaries() const {
  sh("rm -rf bin");
  return stacks("--no-debug-files trace.kreel");
}

}  // namespace kreel::test
