// Exits of processors that the test guest cannot emulate, and the edge cases of pairing.
#include <gmock/gmock.h>

#include "support/json.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;
using Fields = std::vector<std::pair<std::string, TraceBuilder::Value>>;

constexpr uint64_t kGuestKernel = 0xffffffff81000000;

class KvmExit : public testing::Test {
 protected:
  void declare_x86(const std::string& print_format = "") {
    trace.declare("kvm:kvm_exit", "exit_reason guest_rip isa vcpu_id").print_format = print_format;
    trace.declare("kvm:kvm_entry", "vcpu_id");
  }
  void declare_arm(const std::string& fields, const std::string& print_format = "") {
    trace.declare("kvm:kvm_exit", fields).print_format = print_format;
    trace.declare("kvm:kvm_entry", "vcpu_pc");
  }

  // One after another, so that rows rank by these lengths.
  void leave(Duration length, const Fields& exit) {
    trace.at(clock += 1ms).add("kvm:kvm_exit", exit);
    trace.at(clock += length).add("kvm:kvm_entry");
  }
  void leave_vmx(Duration length, uint64_t reason, uint64_t address = 0) {
    leave(length, {{"isa", 1}, {"exit_reason", reason}, {"guest_rip", address}});
  }

  Json analyse(Arguments options = {}) {
    if (!std::exchange(is_finished, true)) trace.finish(1s);
    options.insert(options.begin(), {"kvm-exit", trace.path()});
    return kreel_json(options);
  }
  std::vector<std::string> names(const Arguments& options = {}) {
    std::vector<std::string> names;
    const Json report = analyse(options);
    for (const Json& row : report.at("rows")) names.push_back(row.at("name"));
    return names;
  }

  TraceBuilder trace;
  Duration clock{};
  bool is_finished = false;
};

TEST_F(KvmExit, NamesComeFromTheRecordedKernelAndOtherwiseFromTheArchitecture) {
  declare_x86(
      R"("reason %s rip 0x%lx", (REC->isa == 1) ? __print_symbolic(REC->exit_reason, { 12, "DOZE" }) : )"
      R"(__print_symbolic(REC->exit_reason, { 12, "other" }), REC->guest_rip)");
  leave_vmx(5us, 12);
  leave(4us, {{"isa", 2}, {"exit_reason", 12}});
  leave_vmx(3us, 48);
  leave(2us, {{"isa", 2}, {"exit_reason", 0x400}});
  leave_vmx(1us, 999);
  EXPECT_THAT(names(), ElementsAre("DOZE", "other", "EPT_VIOLATION", "npf", "0x3e7"));
}

TEST_F(KvmExit, WithoutAPrintFormatX86ReasonsAreStillNamed) {
  declare_x86();
  for (const uint64_t reason : {1U, 10U, 21U, 30U, 44U, 52U, 64U, 75U, 0x80000021U}) leave_vmx(1us, reason);
  for (const int reason : {0x18, 0x72, 0x78, 0x7b, 0x89, 0xa5})
    leave(1us, {{"isa", 2}, {"exit_reason", reason}});
  EXPECT_THAT(names(), ElementsAre("EXTERNAL_INTERRUPT", "CPUID", "VMPTRLD", "IO_INSTRUCTION", "APIC_ACCESS",
                                   "PREEMPTION_TIMER", "XRSTORS", "NOTIFY", "INVALID_STATE FAILED_VMENTRY",
                                   "write_cr8", "cpuid", "hlt", "io", "wbinvd", "buslock"));
}

TEST_F(KvmExit, OnArmOnlyATrapIsNamedByItsClass) {
  declare_arm(
      "ret:s32 esr_ec vcpu_pc",
      R"x("%s: HSR_EC: 0x%04x (%s), PC: 0x%016lx", __print_symbolic(REC->ret, {0, "IRQ"}, {2, "TRAP"}), )x"
      R"x(REC->esr_ec, __print_symbolic(REC->esr_ec, { (0x00), "UNKNOWN" }, { (0x01), "WFx" }), REC->vcpu_pc)x");
  leave(4us, {{"ret", 2}, {"esr_ec", 1}});
  leave(3us, {{"ret", 0}, {"esr_ec", 0}});
  leave(2us, {{"ret", 2}, {"esr_ec", 0x24}, {"vcpu_pc", kGuestKernel}});
  leave(1us, {{"ret", 2}, {"esr_ec", 0}});
  EXPECT_THAT(names(), ElementsAre("WFx", "IRQ", "DABT_LOW", "UNKNOWN"));
  EXPECT_THAT(names({"--no-idle"}), ElementsAre("IRQ", "DABT_LOW", "UNKNOWN"));
  EXPECT_EQ(analyse()["rows"][2]["guest_kernel_percent"], 100);
}

TEST_F(KvmExit, OlderArmKernelsCallTheClassExitReason) {
  declare_arm("exit_reason vcpu_pc");
  for (const int reason : {0x16, 0x18, 0x2f, 0x3c}) leave(1us, {{"exit_reason", reason}});
  EXPECT_THAT(names(), ElementsAre("HVC64", "SYS64", "SERROR", "BRK64"));
}

TEST_F(KvmExit, RowsHaveTheTimesAndTheGuestKernelsShareAndOutliersTheAddress) {
  declare_x86();
  leave_vmx(10us, 30, 0x400000);
  leave_vmx(30us, 30, kGuestKernel);
  const Json report = analyse({"--than", "20us"});
  const Json& row = report["rows"][0];
  EXPECT_EQ(row["count"], 2);
  EXPECT_EQ(row["min_ns"], 10'000);
  EXPECT_EQ(row["max_ns"], 30'000);
  EXPECT_EQ(row["guest_kernel_percent"], 75);
  ASSERT_EQ(report["outliers"].size(), 1U);
  EXPECT_EQ(report["outliers"][0]["guest_address"], "0xffffffff81000000");
}

TEST_F(KvmExit, PairsByThreadWhereverItRuns) {
  declare_x86();
  const auto exit = [](int vcpu) { return Fields{{"isa", 1}, {"exit_reason", 12}, {"vcpu_id", vcpu}}; };
  trace.at(1ms).cpu(0).task(11, "CPU 0/KVM", 10).add("kvm:kvm_exit", exit(0));
  trace.at(2ms).task(12, "CPU 1/KVM", 10).add("kvm:kvm_exit", exit(1));
  trace.at(4ms).add("kvm:kvm_entry", {{"vcpu_id", 1}});
  trace.at(9ms).cpu(1).task(11, "CPU 0/KVM", 10).add("kvm:kvm_entry", {{"vcpu_id", 0}});
  const Json rows = analyse({"--per-vcpu"})["rows"];
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_EQ(std::tuple(rows[0]["vm_pid"], rows[0]["vcpu_tid"], rows[0]["vcpu"], rows[0]["sum_ns"]),
            std::tuple(10, 11, 0, 8'000'000));
  EXPECT_EQ(std::tuple(rows[1]["vcpu"], rows[1]["sum_ns"]), std::tuple(1, 2'000'000));
}

TEST_F(KvmExit, NothingPairsAcrossALossOrWithAnotherVcpuAndTheLastIsOngoing) {
  declare_x86();
  trace.at(1ms).add("kvm:kvm_exit", {{"isa", 1}, {"exit_reason", 10}}).gap(2ms, 3ms);
  trace.at(4ms).add("kvm:kvm_entry");
  trace.at(5ms).add("kvm:kvm_exit", {{"isa", 1}, {"exit_reason", 10}});
  trace.at(6ms).add("kvm:kvm_entry", {{"vcpu_id", 1}});
  trace.at(7ms).add("kvm:kvm_exit", {{"isa", 1}, {"exit_reason", 30}});
  const Json report = analyse({"--than", "1ms"});
  EXPECT_EQ(report["count"], 0);
  EXPECT_EQ(report["cut_by_gaps"], 1);
  ASSERT_EQ(report["outliers"].size(), 1U);
  EXPECT_EQ(report["outliers"][0]["name"], "IO_INSTRUCTION");
  EXPECT_EQ(report["outliers"][0]["ongoing"], true);
}

TEST_F(KvmExit, ChoosingReasonsLeavesNoEntryUnmatched) {
  declare_x86();
  for (const uint64_t reason : {12U, 31U, 32U}) leave_vmx(1us, reason);
  EXPECT_THAT(names({"--reason", "MSR_*"}), UnorderedElementsAre("MSR_READ", "MSR_WRITE"));
  EXPECT_THAT(names({"--exit-filter", "exit_reason != 31"}), UnorderedElementsAre("HLT", "MSR_WRITE"));
  EXPECT_EQ(analyse({"--no-idle"})["unmatched_ends"], 0);
  EXPECT_THAT(names({"--reason", "HLT, MSR_READ"}), UnorderedElementsAre("HLT", "MSR_READ"));
  EXPECT_EQ(kreel({"kvm-exit", "--reason", "", trace.path()}).status, 2);
  EXPECT_THAT(analyse({"--reason", "HLT,MSR_RAED"})["warnings"].dump(), HasSubstr("did you mean 'MSR_READ'"));
}

TEST_F(KvmExit, ATraceOfSomeCpusWarnsThatEntriesMayBeMissing) {
  trace.info.cpus = {Cpu{0}, Cpu{1}};
  trace.info.scope.cpus = {Cpu{0}};
  declare_x86();
  leave_vmx(1us, 12);
  EXPECT_THAT(analyse()["warnings"].dump(), HasSubstr("only some entries were recorded"));
}

TEST_F(KvmExit, SampledEntriesProveNoOngoingExitAndFilteredExitsAreTold) {
  trace.declare("kvm:kvm_exit", "exit_reason guest_rip isa").filter = "exit_reason == 12";
  trace.declare("kvm:kvm_entry", "").attributes.set("period", "10");
  trace.at(1ms).add("kvm:kvm_exit", {{"isa", 1}, {"exit_reason", 12}});
  const Json report = analyse({"--than", "1ms"});
  EXPECT_EQ(report["outlier_count"], 0);
  EXPECT_THAT(report["warnings"].dump(), HasSubstr("only some entries were recorded"));
  EXPECT_THAT(report["warnings"].dump(), HasSubstr("only where exit_reason == 12"));
}

TEST(HardwareAnalyses, ATraceWithoutTheirEventsGivesTheCommandToRecordThem) {
  TraceBuilder trace;
  trace.finish(1s);
  for (const auto& [analysis, preset] :
       {std::pair("kvm-exit", "kvm"), {"stat", "stat"}, {"split-lock", "split-lock"}}) {
    const Outcome outcome = kreel({analysis, trace.path()});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(std::string("kreel-record --preset ") + preset));
  }
}

}  // namespace
}  // namespace kreel::test
