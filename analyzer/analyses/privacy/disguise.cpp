#include "analyzer/analyses/privacy/disguise.h"

#include <fmt/core.h>

#include "analyzer/analyses/lockup/kernel_messages.h"
#include "analyzer/analyses/privacy/public_names.h"
#include "format/base/bytes.h"
#include "format/base/contains.h"
#include "format/base/strings.h"
#include "format/model/counter_notes.h"

namespace kreel::analyzer {
namespace {

using namespace std::string_view_literals;

constexpr size_t kRecentNames = 4096;

std::string_view up_to_zero(std::string_view text) { return text.substr(0, text.find('\0')); }

// Records store a narrow integer extended to 64 bits. This returns only the field's own bits.
uint64_t own_bits(const Field& field, uint64_t value) {
  return field.element_size < 8 ? value & ((uint64_t{1} << 8 * field.element_size) - 1) : value;
}

uint64_t extended(const Field& field, uint64_t bits) {
  if (!field.is_signed || field.element_size == 0 || field.element_size >= 8) return bits;
  const uint64_t sign = uint64_t{1} << (8 * field.element_size - 1);
  return (bits ^ sign) - sign;
}

}  // namespace

uint64_t Disguise::number(const Field& field, FieldRole role, uint64_t value) {
  uint64_t bits = own_bits(field, value);
  switch (role) {
    case FieldRole::number:
      return value;
    case FieldRole::wide_number:
      return extended(field, addresses_.hide_if_kernel(bits));
    case FieldRole::large_word:
      return extended(field, addresses_.hide_if_large(bits));
    case FieldRole::word:
      return extended(field, addresses_.hide_if_address(bits));
    case FieldRole::pointer:
      return extended(field, addresses_.hide(bits));
    case FieldRole::port:
      // A probe's field may be named like a port but hold any value.
      if (bits > UINT16_MAX) return extended(field, addresses_.hide_if_address(bits));
      return extended(field, port(bits, contains(field.c_type, "be16")));
    case FieldRole::network_number:
    case FieldRole::raw_numbers: {
      const std::string other = secret_.scramble(as_text(bytes_of(bits)).substr(0, field.element_size));
      std::memcpy(&bits, other.data(), other.size());
      return extended(field, bits);
    }
    default:
      return 0;
  }
}

std::string Disguise::text(FieldRole role, std::string_view text) {
  switch (role) {
    case FieldRole::task_name:
      return std::string(task_name(Comm(text)).view());
    case FieldRole::kernel_name:
      text = up_to_zero(text);
      if (text.starts_with(kCgroupCounterPrefix))
        return std::string(kCgroupCounterPrefix) + cgroup_path(text.substr(kCgroupCounterPrefix.size()));
      return is_plain_kernel_name(text) ? std::string(text) : free_text(text);
    case FieldRole::counter_name:
      return counter_name(text);
    case FieldRole::kernel_message:
      return kernel_message(text);
    case FieldRole::text:
      return free_text(text);
    case FieldRole::network_bytes:
      return network_address(text);
    case FieldRole::socket_address:
      return socket_address(text);
    case FieldRole::cpu_mask:
      return std::string(text);
    case FieldRole::raw_bytes:
      return secret_.scramble(text);
    default:
      return "";
  }
}

Comm Disguise::task_name(Comm comm) {
  const std::string_view name = comm.view();
  if (const auto found = recent_names_.find(name); found != recent_names_.end()) return found->second;
  if (recent_names_.size() == kRecentNames) recent_names_.clear();
  const bool stays = name.empty() || is_kernel_thread_name(name);
  return recent_names_[std::string(name)] = stays ? comm : Comm(secret_.pseudonym("task", name));
}

std::string Disguise::path(std::string_view path) const {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return path.empty() || is_system_library_name(name) ? std::string(name) : secret_.pseudonym("file", path);
}

std::string Disguise::jit_name(std::string_view name) const {
  const size_t plain = plain_part_of_jit_name(name);
  if (plain == name.size()) return std::string(name);
  return fmt::format("{}{}{}", name.substr(0, plain), plain > 0 ? " " : "",
                     secret_.pseudonym("code", name.substr(plain)));
}

std::string Disguise::cgroup_path(std::string_view path) const {
  std::vector<std::string> parts;
  for (const std::string_view part : split(path, '/')) {
    std::string& hidden = parts.emplace_back(
        is_standard_cgroup_name(part) ? std::string(part) : secret_.pseudonym("cgroup", part));
    for (const std::string_view kind : {".service", ".scope", ".slice"}) {
      if (part.ends_with(kind) && !hidden.ends_with(kind)) hidden += kind;
    }
  }
  return join(parts, "/").substr(0, Cgroup::kLongestText);
}

Cgroup Disguise::cgroup(const Cgroup& original) const {
  const auto hide = [&](std::string_view kind, const std::string& name) {
    return name.empty() ? name : secret_.pseudonym(kind, name);
  };
  return {cgroup_path(original.path()), hide("container", original.container()), hide("pod", original.pod())};
}

std::string Disguise::free_text(std::string_view text) const {
  return text.empty() || is_generic_device_name(text) ? std::string(text) : secret_.pseudonym("text", text);
}

// In a name of the form "THING.measure", only THING can be private. It is a device or a slab cache.
std::string Disguise::counter_name(std::string_view name) const {
  const size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) {
    return name == counter_notes::kSampleEnd || is_plain_kernel_name(name) ? std::string(name)
                                                                           : free_text(name);
  }
  const std::string_view thing = name.substr(0, dot), measure = name.substr(dot);
  const bool is_cache_or_pressure = measure == ".bytes" || measure == ".some_ns" || measure == ".full_ns";
  if (!is_plain_kernel_name(measure)) return free_text(name);
  // The counters of a cgroup: "cpu.used_ns", "io.8:0.read_limit".
  const bool is_of_cgroup =
      thing == "cpu" || thing == "memory" || thing == "io" ||
      (thing.starts_with("io.") && thing.find_first_not_of("0123456789:", 3) == std::string_view::npos);
  // "PID.resident_bytes" and "PID:PORT.overflows_total"
  if (const size_t colon = thing.find(':'); to_integer<int32_t>(thing.substr(0, colon))) {
    if (colon == std::string_view::npos &&
        is_one_of(measure, {".resident_bytes", ".anon_bytes", ".threads", ".open", ".limit"}))
      return std::string(name);
    if (const auto number = to_integer<uint16_t>(thing.substr(colon + 1));
        number && measure == ".overflows_total")
      return fmt::format("{}:{}{}", thing.substr(0, colon), port(*number, false), measure);
  }
  return is_of_cgroup || (is_cache_or_pressure && is_plain_kernel_name(thing))
             ? std::string(name)
             : free_text(thing) + std::string(measure);
}

// A message about a lockup or a kill is rebuilt from its parsed parts, so that no other text in it can leak.
std::string Disguise::kernel_message(std::string_view message) {
  if (std::optional<OomKill> kill = kills_.read(message)) {
    kill->victim.comm = task_name(kill->victim.comm);
    for (std::string* path : {&kill->limited, &kill->cgroup}) *path = cgroup_path(*path);
    return to_message(*kill);
  }
  const auto parsed = parse_kernel_message(kEndOfTime, message, {});
  if (!parsed) return free_text(message);
  if (!parsed->claim) {
    return fmt::format("{}: {}",
                       contains(message, "Kernel panic")       ? "Kernel panic"
                       : contains(message, "workqueue lockup") ? "BUG: workqueue lockup"
                                                               : "rcu: detected a stall",
                       free_text(message));
  }
  const Lockup& claim = *parsed->claim;
  const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(claim.duration).count();
  const std::string task =
      claim.task ? fmt::format("{}:{}", task_name(claim.task->comm).view(), raw(claim.task->tid)) : "";
  if (claim.kind == LockupKind::hung_task)
    return fmt::format("INFO: task {} blocked for more than {} seconds.", task, seconds);
  if (claim.kind == LockupKind::hard)
    return fmt::format("Watchdog detected hard LOCKUP on cpu {}", raw(claim.cpu));
  return fmt::format("watchdog: BUG: soft lockup - CPU#{} stuck for {}s! [{}]", raw(claim.cpu), seconds,
                     task);
}

// Maps ports one to one, so that flows stay distinct, and equally in either byte order. Port 0 is kept.
uint64_t Disguise::port(uint64_t number, bool is_big_endian) const {
  if (number == 0) return number;
  const auto turned = [&](uint64_t value) {
    return is_big_endian ? value >> 8 | (value & 0xff) << 8 : value;
  };
  return turned(1 + secret_.permute(turned(number) - 1, UINT16_MAX));
}

// An IPv4 address gets the same replacement in its plain and its IPv4-mapped IPv6 form.
std::string Disguise::network_address(std::string_view bytes) const {
  constexpr std::string_view kMapped = "\0\0\0\0\0\0\0\0\0\0\xff\xff"sv;
  if (!bytes.starts_with(kMapped)) return secret_.scramble(bytes);
  return std::string(kMapped) + secret_.scramble(bytes.substr(kMapped.size()));
}

// The address family is kept.
std::string Disguise::socket_address(std::string_view bytes) const {
  constexpr std::string_view kInet = "\x02\0"sv, kInet6 = "\x0a\0"sv;
  const bool is_v4 = bytes.starts_with(kInet);
  const size_t at = is_v4 ? 4 : 8, size = is_v4 ? 4 : 16;
  if ((!is_v4 && !bytes.starts_with(kInet6)) || bytes.size() < at + size) return secret_.scramble(bytes);
  const auto hidden_port = static_cast<uint16_t>(port(load<uint16_t>(as_byte_span(bytes).data() + 2), true));
  std::string result = std::string(bytes.substr(0, 2)).append(as_text(bytes_of(hidden_port)));
  result.resize(bytes.size());
  return result.replace(at, size, network_address(bytes.substr(at, size)));
}

}  // namespace kreel::analyzer
