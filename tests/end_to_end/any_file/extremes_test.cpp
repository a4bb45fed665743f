// Small traces within every limit, whose numbers could make a command allocate or loop without bound.
#include <random>

#include "distortion.h"
#include "format/base/limits.h"
#include "format/base/strings.h"
#include "support/trace_builder.h"
#include "uses.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;

class Extremes : public UnderMemoryCap {
 protected:
  void expect_every_command_works(const Distortion& distortion) {
    std::map<std::string, std::string> copies;
    for (const Use& use : all_uses()) {
      if (!use.reads_trace()) continue;
      const auto [copy, is_new] = copies.try_emplace(use.trace, folder / std::to_string(copies.size()));
      if (is_new) {
        write_distorted(use.trace, distortion, copy->second);
        ASSERT_EQ(kreel({"verify", copy->second}).status, 0) << use.trace;
      }
      // With another place for the result, it is the same work.
      if (use.words.ends_with(" -o -")) continue;
      const Outcome outcome = here(within_mib(1024) + use.line(copy->second, "/dev/null") + " >/dev/null");
      // A setting of 0 can say that something was not recorded.
      const bool lacks_events = outcome.err.find("record them with") != std::string::npos;
      EXPECT_EQ(outcome.status, lacks_events ? 1 : 0) << use.line(use.trace) << ": " << outcome.err;
    }
  }

  static Distortion settings_of(const std::string& number) {
    const auto change = [number](Properties& properties) {
      for (const auto& [name, value] : Properties(properties)) {
        if (to_integer<uint64_t>(value)) properties.set(name, number);
      }
    };
    return {.of_info = [change](TraceInfo& info) {
      change(info.settings);
      for (EventType& type : info.types) change(type.attributes);
    }};
  }

  // Two events, at the first and the last of all times.
  const std::string& longest_trace() {
    built_.declare("test:tick", "n");
    const Duration end = kEndOfTime - TraceBuilder::kStart;
    return built_.add("test:tick").at(end).add("test:tick").finish(end);
  }

 private:
  TraceBuilder built_;
};

TEST_F(Extremes, EventsSpreadOverAllOfTime) {
  expect_every_command_works({.of_time = [](TimeRange whole, Time time) {
    return Time{} + (time - whole.begin) * (kEndOfTime.time_since_epoch() / (whole.end - whole.begin));
  }});
}

TEST_F(Extremes, ASilenceOfACentury) {
  expect_every_command_works({.of_time = [](TimeRange whole, Time time) {
    return time - whole.begin < whole.end - time ? time : kEndOfTime - (whole.end - time);
  }});
}

TEST_F(Extremes, NoTimeAtAll) {
  expect_every_command_works({.of_time = [](TimeRange whole, Time /*time*/) { return whole.begin; }});
}

TEST_F(Extremes, EveryCpuThatThereCanBe) {
  uint32_t next = 0;
  expect_every_command_works({.of_info =
                                  [](TraceInfo& info) {
                                    info.cpus.clear();
                                    for (uint32_t cpu = 0; cpu < limits::kCpus; ++cpu)
                                      info.cpus.push_back(Cpu{cpu});
                                  },
                              .of_event =
                                  [&](DistortedEvent& event) {
                                    if (event.cpu != Cpu::none) event.cpu = Cpu{--next % limits::kCpus};
                                  }});
}

TEST_F(Extremes, HugeNumbersInFieldsAndLosses) {
  constexpr std::array<uint64_t, 6> kHuge{UINT64_MAX, INT64_MAX,  1ULL << 63,
                                          1ULL << 40, UINT32_MAX, INT32_MAX};
  std::mt19937 random(1);
  expect_every_command_works(
      {.of_event =
           [&](DistortedEvent& event) {
             for (const Field& field : event.type.fields) {
               if (!field.holds_text() && random() % 8 == 0)
                 event.numbers[field.slot] = kHuge[random() % kHuge.size()];
             }
           },
       .add = [](TraceWriter& writer,
                 Time end) { writer.add_gap({.begin = end, .end = end, .lost = 1ULL << 48}); }});
}

TEST_F(Extremes, RatesAndThresholdsOfNothingOneOrEverything) {
  for (const char* number : {"0", "1", "9223372036854775807"}) {
    SCOPED_TRACE(number);
    expect_every_command_works(settings_of(number));
  }
}

TEST_F(Extremes, TheDeepestStacks) {
  size_t seen = 0;
  expect_every_command_works({.of_event = [&](DistortedEvent& event) {
    if (!event.stack.empty() && seen++ % 512 == 0)
      event.stack.resize(limits::kStackDepth, event.stack.back());
  }});
}

TEST_F(Extremes, IntervalsWithoutEndAreRefusedAndThoseOfAPartAreNot) {
  const std::string trace = " '" + longest_trace() + "'";
  expect_one_line(here("kreel top -i 1s" + trace), 2, "limit of 10,000,000 reports");
  expect_one_line(here("cat" + trace + " | kreel top -i 1s -"), 2, "limit of 10,000,000 reports");
  for (const std::string command : {"top", "multi-trace -e test:tick -e test:tick --key n"})
    EXPECT_EQ(here("kreel " + command + " -i 1ms --to 5ms --json" + trace + " | wc -l").out, "5\n")
        << command;
}

TEST_F(Extremes, AScriptsTimerDoesNotTickForACentury) {
  write_file(folder / "tick.lua", "set_interval(function() end, 1000)");
  expect_one_line(here("kreel script tick.lua '" + longest_trace() + "'"), 1, "limit of 10,000,000 calls");
}

}  // namespace
}  // namespace kreel::test
