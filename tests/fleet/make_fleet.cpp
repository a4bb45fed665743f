// make_fleet FOLDER COUNT: writes a trace for each of COUNT hosts, from the guest's recordings in testdata/.
// Three faults are planted among them, and it prints "KIND HOST" for each host that has one.
#include <fmt/core.h>

#include <filesystem>

#include "analyzer/files/rewrite/trace_copy.h"

namespace {

using namespace kreel;

struct Source {
  const char* trace;
  const char* fault;
};

class Rename final : public analyzer::Rewrite {
 public:
  explicit Rename(std::string host) : host_(std::move(host)) {}
  void start(analyzer::CopyPlan& plan) override { plan.info.host = host_; }

 private:
  std::string host_;
};

// Only one kernel has the lockup.
Source source_of(int number) {
  const bool is_even = number % 2 == 0;
  if (number % 72 == 4) return {"6.12/lockup-soft/trace", "soft-lockup"};
  if (number % 45 == 7) return {is_even ? "6.12/diff/quota" : "6.1/diff/quota", "cpu-quota"};
  if (number % 135 == 11) return {is_even ? "6.12/leak-sample/trace" : "6.1/leak-sample/trace", "leak"};
  if (number % 3 == 0) return {is_even ? "6.12/diagnose-healthy/idle" : "6.1/diagnose-healthy/idle", nullptr};
  return {is_even ? "6.12/diff/usual" : "6.1/diff/again", nullptr};
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  for (int number = 0; number < std::stoi(argv[2]); ++number) {
    const auto [name, fault] = source_of(number);
    const std::string host = fmt::format("web{:04}", number),
                      source = fmt::format("{}/testdata/{}.kreel", KREEL_SOURCE_DIR, name);
    const std::filesystem::path folder = std::filesystem::path(argv[1]) / host;
    std::filesystem::create_directories(folder);
    Rename rename(host);
    analyzer::save_trace(TraceReader::open(source), source, folder / "trace.kreel",
                         std::array<analyzer::Rewrite*, 1>{&rename});
    if (fault != nullptr) fmt::print("{} {}\n", fault, host);
  }
}
