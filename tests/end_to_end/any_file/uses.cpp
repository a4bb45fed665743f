#include "uses.h"

#include <linux/perf_event.h>

#include <algorithm>
#include <filesystem>

#include "format/base/shell_words.h"
#include "format/base/strings.h"
#include "format/model/count_notes.h"
#include "support/help_text.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;

std::string recorded(const std::string& name) { return source_path("testdata/6.1/" + name + ".kreel"); }

// No test machine can record these.
const std::string& split_locks() {
  static TraceBuilder trace;
  trace.info.settings.set(kCountIntervalSetting, "1000000000");
  trace.declare("r10f4", "sample_period", EventSource::hardware).attributes.set(kSplitLockAttribute);
  trace.declare(make_count_type("r10f4")).attributes.set(kSplitLockAttribute);
  trace.at(1ms).add("r10f4", {{"sample_period", 7}});
  trace.at(1s).add("kreel:count:r10f4", {{"count", 7}, {"enabled_ns", 1}, {"running_ns", 1}, {"span_ns", 1}});
  return trace.finish(1s);
}

// In the form of a pipe: one event, and one sample of it.
std::string least_perf_data() {
  constexpr uint32_t kAttrRecord = 64;
  perf_event_attr attr{.type = PERF_TYPE_SOFTWARE, .size = sizeof attr};
  attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME;
  const std::array<uint64_t, 2> sample{0x1000, 5};
  Bytes bytes;
  append(bytes, as_byte_span("PERFILE2"));
  append(bytes, bytes_of(uint64_t{16}));
  append(bytes, bytes_of(perf_event_header{kAttrRecord, 0, sizeof(perf_event_header) + sizeof attr}));
  append(bytes, bytes_of(attr));
  append(bytes, bytes_of(perf_event_header{PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER,
                                           sizeof(perf_event_header) + sizeof sample}));
  append(bytes, bytes_of(sample));
  return std::string(as_text(bytes));
}

// For the commands that need other events than those of the default trace, or more words than its name.
std::vector<Use> special_uses() {
  static const TempDir folder;
  const std::string tasks = recorded("task-state/trace"), faults = recorded("diagnose-faults/chain");
  write_file(folder / "perf.data", least_perf_data());
  write_file(folder / "print.lua", "require('perf').on('sched:*', require('perf').print)");
  write_file(folder / "draw.lua",
             "shark.on_end(function() require('sharkcloud').senddata('flamegraph', {a = 1}, arg[1]) end)");
  std::vector<Use> uses{
      {"kreel counters", faults, "{in}"},
      {"kreel diagnose", recorded("diagnose-faults/leak"), "{in}"},
      {"kreel diff", faults, "{in} " + shell_words(std::vector{recorded("diff/usual")})},
      {"kreel flame", faults, "--folded {in}"},
      {"kreel import", folder / "perf.data", "{in}"},
      {"kreel irq-off", recorded("lockup-irq-off/trace"), "{in}"},
      {"kreel kmemleak", recorded("leak-demo/trace"), "{in}"},
      {"kreel kvm-exit", recorded("kvm-exit/trace"), "{in}"},
      {"kreel latency block", recorded("latency-block/trace"), "{in}"},
      {"kreel latency irq", recorded("latency-irq/trace"), "{in}"},
      {"kreel latency runqueue", tasks, "{in}"},
      {"kreel latency syscalls", recorded("latency-syscalls/trace"), "{in}"},
      {"kreel lockup", recorded("lockup-soft/trace"), "{in}"},
      {"kreel maps", recorded("bpf/trace"), "{in}"},
      {"kreel multi-trace", tasks,
       "-e sched:sched_waking -e 'sched:sched_switch//key=next_pid/' --key pid {in}"},
      {"kreel net", recorded("toolbox/net"), "{in}"},
      {"kreel num-dist", tasks, "-e 'sched:sched_switch//delay=prev_prio/' {in}"},
      {"kreel script", tasks, shell_words(std::vector{folder / "print.lua"}) + " {in}"},
      {"kreel script", tasks, shell_words(std::vector{folder / "draw.lua"}) + " {in} {out}"},
      {"kreel signal", recorded("toolbox/signal"), "{in}"},
      {"kreel split-lock", split_locks(), "{in}"},
      {"kreel sql", faults, "{in} 'SELECT * FROM events; SELECT * FROM slices; SELECT * FROM counters'"},
      {"kreel stat", recorded("stat-machine/trace"), "{in}"},
      {"kreel task-state", tasks, "{in}"},
      {"kreel top", tasks, "{in}"}};
  for (const std::string format : {"perfetto", "pprof", "folded", "jsonl", "csv"})
    uses.push_back({"kreel export", faults, "--format " + format + " {in}"});
  return uses;
}

// Those that read a file.
std::vector<std::string> listed_commands() {
  std::vector<std::string> commands = all_commands();
  for (const char* other : {"kreel record", "kreel ctl", "kreel-record", "kreel-gui"})
    std::erase(commands, other);
  return commands;
}

// Those whose value the help calls OUT or OUT.SUFFIX, but for those that keep the recording of --live.
std::vector<std::string> output_options(const std::string& command) {
  std::vector<std::string> options;
  for (const auto& [names, described] : read_help(command).options) {
    const auto& [value, meaning] = described;
    if (value.starts_with("OUT") && !meaning.starts_with("With --live"))
      options.emplace_back(split(names, ',').back());
  }
  return options;
}

std::vector<Use> find_uses() {
  const std::string default_trace = recorded("diagnose-faults/chain");
  const std::vector<Use> special = special_uses();
  std::vector<Use> uses;
  for (const std::string& command : listed_commands()) {
    std::vector<Use> own = special;
    std::erase_if(own, [&](const Use& use) { return use.command != command; });
    if (own.empty()) own.push_back({command, default_trace, "{in}"});
    const std::vector<std::string> options = output_options(command);
    for (const Use& use : own) {
      const bool has_output = std::ranges::count(options, "--output") > 0;
      uses.push_back({command, use.trace, use.words + (has_output ? " -o -" : "")});
      for (const std::string& option : options)
        uses.push_back({command, use.trace, use.words + " " + option + " {out}"});
    }
  }
  if (std::filesystem::exists(program_path("kreel-gui")))
    uses.push_back({"kreel-gui", default_trace, "{in} --screenshot {out}"});
  return uses;
}

}  // namespace

std::string Use::line(const std::string& input, const std::string& output) const {
  std::string text = command + " " + words;
  for (const auto& [mark, path] : {std::pair<std::string, std::string>("{in}", input), {"{out}", output}}) {
    if (const size_t at = text.find(mark); at != std::string::npos)
      text.replace(at, mark.size(), shell_words(std::vector{path}));
  }
  return text;
}

const std::vector<Use>& all_uses() {
  static const std::vector<Use> uses = find_uses();
  return uses;
}

Outcome InFolder::here(const std::string& command) const {
  return shell("cd '" + folder.path() + "' && export TMPDIR=$PWD HOME='" + home.path() +
               "' && export XDG_RUNTIME_DIR=$HOME && unset DEBUGINFOD_URLS && ulimit -t 300 -c 0 || exit; " +
               command);
}

std::vector<std::string> InFolder::files() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path()))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

std::string InFolder::within_mib(size_t mib) { return "prlimit --data=" + std::to_string(mib << 20) + " "; }

void UnderMemoryCap::SetUp() {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer reserves terabytes, so it cannot start under a cap on memory";
#endif
}

void expect_one_line(const Outcome& outcome, int status, const std::string& words) {
  EXPECT_EQ(outcome.status, status) << outcome.err;
  EXPECT_THAT(outcome.err, testing::MatchesRegex("kreel[-a-z]*: [^\n]+\n"));
  EXPECT_THAT(outcome.err, testing::HasSubstr(words));
}

}  // namespace kreel::test
