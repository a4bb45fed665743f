// The running kernel judges thousands of random filters: which are valid, and how many events each passes.
#include <fcntl.h>
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "format/base/error.h"
#include "format/recording/selectors/filter.h"
#include "format/recording/selectors/filter_syntax.h"
#include "random_filters.h"
#include "support/event_formats.h"
#include "support/made_event.h"
#include "tracepoint_group.h"

namespace kreel::test {
namespace {

constexpr int kRounds = 10;
constexpr int kFiltersPerRound = 400;

const char* const kNames[] = {"bash", "9lives", "a*b", "[x]", "back\\slash", "fifteen-letters",
                              "",     "!not",   "ash"};
constexpr int64_t kNumbers[] = {0,   1,     -1,        -2,        127,       128,      255,
                                256, 65535, INT32_MAX, INT32_MIN, 1LL << 32, INT64_MIN};

std::string own_name() {
  char name[16] = {};
  prctl(PR_GET_NAME, name);
  return name;
}

void rename_self() {
  const std::string original = own_name();
  for (const char* name : kNames) prctl(PR_SET_NAME, name);
  prctl(PR_SET_NAME, original.c_str());
}

void seek_in_no_file() {
  for (const int64_t number : kNumbers) syscall(SYS_lseek, 1'000'000 + number % 3, number, number % 5);
}

// SIGURG is ignored unless somebody asks for it.
void signal_self() {
  for (const int64_t number : kNumbers) {
    siginfo_t info{};
    info.si_code = -1 - static_cast<int>(number & 3);
    info.si_errno = static_cast<int>(number);
    syscall(SYS_rt_sigqueueinfo, getpid(), SIGURG, &info);
  }
}

void listen_on_loopback() {
  for (const uint32_t host : {0x7f000001, 0x7f000080, 0x7f00ff02, 0x7fc80003}) {
    const UniqueFd server(socket(AF_INET, SOCK_STREAM, 0));
    const sockaddr_in address{AF_INET, 0, {htonl(host)}, {}};
    if (bind(server.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
      listen(server.get(), 1);
  }
}

// On new kernels, the event holds the path as a string of varying length.
void look_for_files() {
  int mode = 0;
  for (const char* name : kNames) syscall(SYS_faccessat, AT_FDCWD, name, mode++ % 8);
}

struct Scenario {
  const char* name;
  const char* event;
  void (*workload)();
};

// A trace does not hold what a pointer to user memory points at.
bool is_usable(const Field& field) { return field.c_type.find("char *") == std::string::npos; }

// Older kernels cut such a constant to the width of its field, as kreel does; the newest refuse it.
bool has_wide_constant(const FilterNode& node) {
  const FilterComparison& comparison = node.comparison;
  const IntegerType type =
      comparison.subject == FilterSubject::array ? IntegerType{4, false} : element_type(comparison.field);
  return type.convert(comparison.number) != comparison.number ||
         std::ranges::any_of(node.parts, has_wide_constant);
}

class KernelAgreement : public testing::TestWithParam<Scenario> {
 protected:
  void SetUp() override {
    const std::vector<EventFormat> formats = kernel_formats(GetParam().event);
    if (formats.empty()) GTEST_SKIP() << "tracefs is not readable, or lacks " << GetParam().event;
    format_ = formats[0];
    try {
      // Kept open, because closing a tracepoint's last event takes the kernel a long time.
      first_.emplace(format_.kernel_id);
    } catch (const SystemError& error) {
      if (error.code() != EACCES && error.code() != EPERM) throw;
      GTEST_SKIP() << "this user may not open tracepoints";
    }
  }

  void for_each_event(const std::vector<TracepointGroup::Sample>& samples,
                      const std::function<void(const Event&)>& visit) const {
    const RecordDecoder decoder(format_);
    std::vector<uint64_t> values(format_.type.slot_count);
    std::vector<std::string_view> strings(values.size());
    const MadeEvent made(format_.type);
    const std::string name = own_name();
    for (const TracepointGroup::Sample& sample : samples) {
      decoder.decode(sample.raw, values.data(), strings.data());
      Event event = made.event();
      event.record = {values.data(), strings.data()};
      event.cpu = Cpu{sample.cpu};
      const Field* old_name = format_.type.find_text("oldcomm");
      const Task task{.comm = Comm(old_name != nullptr ? event.record.text(*old_name) : name)};
      event.task = &task;
      visit(event);
    }
  }

  void observe(const Event& event) {
    filters_.observe_number("CPU", raw(event.cpu));
    filters_.observe_text("COMM", std::string(event.task->comm.view()));
    for (const Field& field : format_.type.fields) {
      if (!is_usable(field)) continue;
      if (field.kind == FieldKind::string) {
        filters_.observe_text(field.name, std::string(event.record.text(field)));
      } else {
        const bool is_array = field.holds_text();
        filters_.observe_number(
            field.name, is_array ? read_integer(event.record.text(field), 8) : event.record.integer(field));
      }
    }
  }

  std::optional<Filter> compile(const std::string& text) const {
    try {
      return Filter(text, format_.type);
    } catch (const UsageError&) {
      return std::nullopt;
    }
  }

  // Linux 6.1 lets an inverted class match the end of a string, and then reads on. kreel does not copy that.
  bool matches_past_the_end() const {
    TracepointGroup group(format_.kernel_id);
    group.add_filter(fmt::format("COMM ~ '{}[!a]*'", own_name()));
    return group.record(GetParam().workload).counts.at(0) > 0;
  }

  void compare_one_round() {
    const bool skips_inverted_classes = matches_past_the_end();
    TracepointGroup group(format_.kernel_id);
    std::vector<std::pair<std::string, Filter>> accepted;
    for (int i = 0; i < kFiltersPerRound; ++i) {
      const std::string text = i % 4 == 0 ? filters_.next_mistyped() : filters_.next();
      if (skips_inverted_classes && text.find("[!") != std::string::npos) continue;
      const std::optional<Filter> filter = compile(text);
      const bool is_accepted = group.add_filter(filter_for_kernel(text, format_.type));
      if (filter && !is_accepted && has_wide_constant(parse_filter(text, format_.type).root)) continue;
      ASSERT_EQ(filter.has_value(), is_accepted) << text;
      if (filter) accepted.emplace_back(text, *filter);
      refused_ += filter ? 0 : 1;
    }
    const TracepointGroup::Result result = group.record(GetParam().workload);
    std::vector<uint64_t> counts(accepted.size());
    for_each_event(result.samples, [&](const Event& event) {
      for (size_t i = 0; i < accepted.size(); ++i) counts[i] += accepted[i].second.matches(event) ? 1 : 0;
    });
    for (size_t i = 0; i < accepted.size(); ++i) {
      ASSERT_EQ(counts[i], result.counts[i]) << accepted[i].first;
      ++counted_;
      splitting_ += counts[i] > 0 && counts[i] < result.samples.size() ? 1 : 0;
    }
  }

  EventFormat format_;
  std::optional<TracepointGroup> first_;
  RandomFilters filters_{4};
  int refused_ = 0;
  int counted_ = 0;
  int splitting_ = 0;
};

TEST_P(KernelAgreement, RandomFiltersAreRefusedAndMatchAsInTheKernel) {
  for_each_event(first_->record(GetParam().workload).samples, [&](const Event& event) { observe(event); });
  for (int round = 0; round < kRounds && !HasFailure(); ++round) compare_one_round();
  fmt::print("{} filters refused; {} counted, of which {} passed only some events\n", refused_, counted_,
             splitting_);
  EXPECT_GT(refused_, 50);
  EXPECT_GT(counted_, 1000);
  EXPECT_GT(splitting_, 50);
}

INSTANTIATE_TEST_SUITE_P(Filters, KernelAgreement,
                         testing::Values(Scenario{"FixedStrings", "task/task_rename", rename_self},
                                         Scenario{"Unsigned", "syscalls/sys_enter_lseek", seek_in_no_file},
                                         Scenario{"Signed", "signal/signal_generate", signal_self},
                                         Scenario{"Arrays", "sock/inet_sock_set_state", listen_on_loopback},
                                         Scenario{"Paths", "syscalls/sys_enter_faccessat", look_for_files}),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace kreel::test
