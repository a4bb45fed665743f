#include "analyzer/analyses/kvm/exit_reasons.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

// Names for consecutive numbers, separated by spaces. A dash marks a number without a name.
struct Run {
  uint32_t first;
  std::string_view names;
};

// The numbers come from the architecture manuals, and the names are spelt as in Linux.
constexpr std::array kVmx{
    Run{0, "EXCEPTION_NMI EXTERNAL_INTERRUPT TRIPLE_FAULT INIT_SIGNAL SIPI_SIGNAL - - INTERRUPT_WINDOW"},
    Run{8, "NMI_WINDOW TASK_SWITCH CPUID - HLT INVD INVLPG RDPMC RDTSC - VMCALL VMCLEAR VMLAUNCH VMPTRLD"},
    Run{22, "VMPTRST VMREAD VMRESUME VMWRITE VMOFF VMON CR_ACCESS DR_ACCESS IO_INSTRUCTION MSR_READ"},
    Run{32, "MSR_WRITE INVALID_STATE MSR_LOAD_FAIL - MWAIT_INSTRUCTION MONITOR_TRAP_FLAG -"},
    Run{39, "MONITOR_INSTRUCTION PAUSE_INSTRUCTION MCE_DURING_VMENTRY - TPR_BELOW_THRESHOLD APIC_ACCESS"},
    Run{45, "EOI_INDUCED GDTR_IDTR LDTR_TR EPT_VIOLATION EPT_MISCONFIG INVEPT RDTSCP PREEMPTION_TIMER"},
    Run{53, "INVVPID WBINVD XSETBV APIC_WRITE RDRAND INVPCID VMFUNC ENCLS RDSEED PML_FULL XSAVES XRSTORS"},
    Run{67, "UMWAIT TPAUSE - - - - - BUS_LOCK NOTIFY"}};
constexpr std::array kSvm{
    Run{0x00, "read_cr0 - read_cr2 read_cr3 read_cr4 - - - read_cr8"},
    Run{0x10, "write_cr0 - write_cr2 write_cr3 write_cr4 - - - write_cr8"},
    Run{0x60, "interrupt nmi smi init vintr cr0_sel_write"},
    Run{0x6e, "rdtsc rdpmc pushf popf cpuid rsm iret swint invd pause hlt invlpg invlpga io msr task_switch"},
    Run{0x7e, "ferr_freeze shutdown vmrun hypercall vmload vmsave stgi clgi skinit rdtscp icebp wbinvd"},
    Run{0x8a, "monitor mwait - xsetbv - write_efer_trap"},
    Run{0xa2, "invpcid - - buslock idle-halt"},
    Run{0x400, "npf avic_incomplete_ipi avic_unaccelerated_access vmgexit"}};
constexpr std::array kArmClasses{
    Run{0x00, "UNKNOWN WFx - CP15_32 CP15_64 CP14_MR CP14_LS FP_ASIMD CP10_ID PAC - - CP14_64"},
    Run{0x12, "HVC32 SMC32 - SVC64 HVC64 SMC64 SYS64 SVE ERET - FPAC SME - IMP_DEF"},
    Run{0x20, "IABT_LOW IABT_CUR PC_ALIGN - DABT_LOW DABT_CUR SP_ALIGN - FP_EXC32 - - - FP_EXC64 - - SERROR"},
    Run{0x30,
        "BREAKPT_LOW BREAKPT_CUR SOFTSTP_LOW SOFTSTP_CUR WATCHPT_LOW WATCHPT_CUR - - BKPT32 - VECTOR32"},
    Run{0x3c, "BRK64"}};
constexpr std::array kArmKinds{Run{0, "IRQ SERROR TRAP ILLEGAL"}};

std::string look_up(std::span<const Run> runs, uint64_t number) {
  for (const Run& run : runs) {
    const std::vector<std::string_view> names = split(run.names, ' ');
    const uint64_t position = number - run.first;
    if (position < names.size() && names[position] != "-") return std::string(names[position]);
  }
  return fmt::format("{:#x}", number);
}

bool is_name(std::string_view label) { return !label.empty() && !label.starts_with("0x"); }

}  // namespace

ExitReasons::ExitReasons(const EventType& exit, const Field& reason, const Field* kind, bool is_arm)
    : reason_(&reason),
      kind_(kind),
      address_(exit.find_integer(is_arm ? "vcpu_pc" : "guest_rip")),
      is_arm_(is_arm),
      reason_label_(exit, reason.name),
      kind_label_(exit, kind != nullptr ? kind->name : "") {}

std::optional<ExitReasons> ExitReasons::of(const EventType& exit) {
  const auto either = [&](std::string_view name, std::string_view older) {
    return exit.find_integer(exit.find_integer(name) != nullptr ? name : older);
  };
  const bool is_arm = exit.find_integer("vcpu_pc") != nullptr;
  const Field* reason = either("esr_ec", "exit_reason");
  if (reason == nullptr) return std::nullopt;
  return ExitReasons(exit, *reason, is_arm ? either("ret", "idx") : exit.find_integer("isa"), is_arm);
}

std::string ExitReasons::name(const Record& exit) const { return is_arm_ ? arm_name(exit) : x86_name(exit); }

std::string ExitReasons::x86_name(const Record& exit) const {
  constexpr uint64_t kIsVmx = 1, kIsSvm = 2, kFailedEntry = 1U << 31;
  if (std::string label = reason_label_.of(exit); is_name(label)) return label;
  const uint64_t reason = static_cast<uint32_t>(code(exit)), isa = code(exit) >> 32;
  if (isa == kIsVmx)
    return look_up(kVmx, reason & 0xffff) + ((reason & kFailedEntry) != 0 ? " FAILED_VMENTRY" : "");
  return isa == kIsSvm ? look_up(kSvm, reason) : fmt::format("{:#x}", reason);
}

// Only a trap has an exception class.
std::string ExitReasons::arm_name(const Record& exit) const {
  if (kind_ != nullptr) {
    std::string kind = kind_label_.of(exit);
    if (!is_name(kind)) kind = look_up(kArmKinds, code(exit) >> 32);
    if (kind != "TRAP") return kind;
  }
  const std::string label = reason_label_.of(exit);
  return is_name(label) ? label : look_up(kArmClasses, exit.integer(*reason_));
}

bool is_idle_exit(std::string_view name) {
  constexpr std::array<std::string_view, 5> kIdle{"HLT", "hlt", "idle-halt", "WFx", "WFI"};
  return std::ranges::count(kIdle, name) > 0;
}

}  // namespace kreel::analyzer
