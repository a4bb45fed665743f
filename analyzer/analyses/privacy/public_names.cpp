#include "analyzer/analyses/privacy/public_names.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "format/base/contains.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

// In these patterns, '#' stands for a number, '?' for a letter, and '%' for a generic device name.
constexpr std::string_view kKernelThreads =
    "swapper swapper/# idle kthreadd ksoftirqd/# migration/# watchdog/# watchdogd cpuhp/# idle_inject/# "
    "kworker/#:# kworker/#:#H kworker/u#:# kworker/dying ktimers/# irq_work/# rcu_sched rcu_preempt rcu_bh "
    "rcu_gp rcu_par_gp rcu_tasks_kthre rcu_tasks_rude_ rcu_tasks_trace rcu_exp_gp_kthr rcu_exp_par_gp_ "
    "rcuc/# rcub/# rcuo?/# kswapd# kcompactd# khugepaged khungtaskd ksmd kauditd kdevtmpfs oom_reaper "
    "writeback kblockd kintegrityd kthrotld kstrp netns mm_percpu_wq slub_flushwq inet_frag_wq "
    "blkcg_punt_bio pool_workqueue_ psimon hwrng scsi_eh_# scsi_tmf_# jbd2/%-# jbd2/%- jbd2/% xfsaild/% "
    "ext4-rsv-conver btrfs-transacti btrfs-cleaner kdmflush dmcrypt_write/# md#_raid# nfsd lockd vhost-# "
    "kvm-pit/# irq/#-% irq/#-acpi kreel-record <...>";

constexpr std::string_view kDevices =
    "lo eth# eno# ens# ens#f# enp#s# enp#s#f# wlan# wlp#s# bond# br# tun# tap# sd? sd?# vd? vd?# xvd? xvd?# "
    "nvme#n# nvme#n#p# mmcblk# mmcblk#p# md# dm-# loop# nullb# zram# sr# virtio#";

constexpr std::string_view kLibraries =
    "libc.so.# libc-#.#.so libm.so.# libpthread.so.# libdl.so.# librt.so.# libstdc++.so.# libstdc++.so.#.#.# "
    "libgcc_s.so.# ld-linux-x86-64.so.# ld-linux-aarch64.so.# ld-linux.so.# ld-musl-x86_64.so.#";

bool matches(std::string_view pattern, std::string_view name) {
  if (pattern.empty() || name.empty()) return pattern.empty() && name.empty();
  const char wanted = pattern.front();
  size_t length = 1;
  if (wanted == '%') {
    while (length <= name.size() && !(matches(pattern.substr(1), name.substr(length)) &&
                                      is_generic_device_name(name.substr(0, length))))
      ++length;
    return length <= name.size();
  }
  if (wanted == '#')
    length = static_cast<size_t>(std::ranges::find_if_not(name, absl::ascii_isdigit) - name.begin());
  const bool fits = wanted == '#'   ? length > 0
                    : wanted == '?' ? absl::ascii_islower(name[0])
                                    : wanted == name[0];
  return fits && matches(pattern.substr(1), name.substr(length));
}

bool matches_any(std::string_view patterns, std::string_view name) {
  constexpr size_t kLongestName = 32;
  for (size_t at = 0; at < patterns.size() && name.size() <= kLongestName;) {
    const size_t end = std::min(patterns.find(' ', at), patterns.size());
    if (matches(patterns.substr(at, end - at), name)) return true;
    at = end + 1;
  }
  return false;
}

}  // namespace

bool is_kernel_thread_name(std::string_view comm) {
  // /proc adds the first few letters of the work queue that a worker last served.
  constexpr std::string_view kWorker = "kworker/";
  if (comm.starts_with(kWorker)) comm = comm.substr(0, comm.find_first_of("-+"));
  return comm == "kworker/R" || matches_any(kKernelThreads, comm);
}

bool is_generic_device_name(std::string_view name) { return matches_any(kDevices, name); }

bool is_system_library_name(std::string_view name) { return matches_any(kLibraries, name); }

bool is_plain_kernel_name(std::string_view name) {
  constexpr size_t kHardwareAddressDigits = 12;
  size_t hex_digits = 0;
  for (const char c : name) {
    hex_digits = absl::ascii_isxdigit(c) ? hex_digits + 1 : 0;
    const bool is_usual = absl::ascii_isalnum(c) || contains("_-.:/@ ", c);
    if (!is_usual || hex_digits >= kHardwareAddressDigits) return false;
  }
  return true;
}

size_t plain_part_of_jit_name(std::string_view name) {
  const auto end_of = [&](size_t from, std::string_view others) {
    while (from < name.size() && (is_word_character(name[from]) || contains(others, name[from]))) ++from;
    return from;
  };
  if (end_of(0, "") == name.size()) return name.size();
  // V8: "JS:*work /srv/app.js:1:5". Python: "py::work:/srv/app.py".
  for (const std::string_view kind :
       {"JS:", "LazyCompile:", "Function:", "Builtin:", "BytecodeHandler:", "py::"}) {
    if (!name.starts_with(kind)) continue;
    const size_t start = std::min(name.find_first_not_of("*~^+", kind.size()), name.size()),
                 end = end_of(start, "$.");
    return end == name.size() || name[end] == (kind == "py::" ? ':' : ' ') ? end : start;
  }
  // The JVM: "int java.lang.String.indexOf(int, int)".
  const size_t type_end = end_of(0, "$.[]");
  const size_t method_end = name.substr(type_end).starts_with(' ') ? end_of(type_end + 1, "$.<>") : 0;
  // A lambda's class has an address in its name.
  if (method_end > 0 && name.substr(0, method_end).ends_with("$$Lambda")) return method_end;
  const bool is_method = method_end > 0 && name.substr(method_end).starts_with('(') &&
                         name.substr(end_of(method_end + 1, "$.[], ")) == ")";
  return is_method ? name.size() : 0;
}

bool is_standard_cgroup_name(std::string_view name) {
  constexpr std::array<std::string_view, 16> kNames{"",
                                                    "init.scope",
                                                    "system.slice",
                                                    "user.slice",
                                                    "machine.slice",
                                                    "app.slice",
                                                    "session.slice",
                                                    "background.slice",
                                                    "docker",
                                                    "libpod_parent",
                                                    "kubepods",
                                                    "burstable",
                                                    "besteffort",
                                                    "kubepods.slice",
                                                    "kubepods-burstable.slice",
                                                    "kubepods-besteffort.slice"};
  return is_one_of(name, kNames);
}

}  // namespace kreel::analyzer
