#include "support/old_kernels.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "support/paths.h"

namespace kreel::test {
namespace {

// How one kernel's formats differ from those of the others.
struct Manner {
  bool has_padding = false;      // a fifth common field
  std::string state_mask;        // as the preprocessor leaves it
  std::string state_letters;     // after S and D
  std::string softirq;           // the number of NET_RX, or the name of its constant
  std::string call_site_format;  // the conversion and its argument
};

OldKernel with_own_formats(OldKernel kernel, const Manner& manner) {
  const uint32_t word = kernel.long_size;
  const auto add = [&](const std::string& event, std::vector<DeclaredField> fields,
                       const std::string& print) {
    if (manner.has_padding) fields.insert(fields.begin(), {"int common_padding", 4, true});
    kernel.formats.push_back(make_format(fields, print));
    kernel.formats.back().type.name = event;
  };
  const std::string state = "REC->prev_state & " + manner.state_mask;
  add("sched:sched_switch",
      {{"char prev_comm[16]", 16},
       {"pid_t prev_pid", 4, true},
       {"int prev_prio", 4, true},
       {"long prev_state", word, true},
       {"char next_comm[16]", 16},
       {"pid_t next_pid", 4, true}},
      fmt::format(R"("%s prev_state=%s%s %s", REC->prev_comm, {0} ? __print_flags({0}, "|", {{ 1, "S"}} , )"
                  R"({{ 2, "D" }}, {1}) : "R", REC->prev_state & {2} ? "+" : "", REC->next_comm)",
                  state, manner.state_letters, kernel.preempted));
  add("sched:sched_wakeup",
      {{"char comm[16]", 16}, {"pid_t pid", 4, true}, {"int success", 4, true}, {"int target_cpu", 4, true}},
      R"("%s on %03d", REC->comm, REC->target_cpu)");
  add("irq:softirq_entry", {{"unsigned int vec", 4}},
      R"("%s", __print_symbolic(REC->vec, { )" + manner.softirq + R"(, "NET_RX" }))");

  const std::vector<DeclaredField> freed{{"unsigned long call_site", word}, {"const void * ptr", word}};
  std::vector<DeclaredField> allocated = freed;
  allocated.insert(allocated.end(),
                   {{"size_t bytes_req", word}, {"size_t bytes_alloc", word}, {"gfp_t gfp_flags", 4}});
  for (const std::string event : {"kfree", "kmem_cache_free"})
    add("kmem:" + event, freed, manner.call_site_format);
  for (const std::string event : {"kmalloc", "kmalloc_node", "kmem_cache_alloc", "kmem_cache_alloc_node"})
    add("kmem:" + event, allocated, manner.call_site_format);
  return kernel;
}

}  // namespace

const EventType& OldKernel::type(std::string_view event) const {
  const auto found =
      std::ranges::find(formats, event, [](const EventFormat& format) { return format.type.name; });
  if (found == formats.end()) throw std::runtime_error(name + " has no " + std::string(event));
  return found->type;
}

std::vector<OldKernel> old_kernels() {
  const std::string in_hex = R"("from %lx", REC->call_site)";
  std::vector<OldKernel> kernels{
      with_own_formats({"3.4-arm32", 4, 512, 64, 0},
                       {true, "(512-1)", R"({ 64, "x" }, { 128, "W" })", "NET_RX_SOFTIRQ", in_hex}),
      with_own_formats({"4.4-arm64", 8, 2048, 64, 1026},
                       {false, "(2048-1)", R"({ 64, "x" }, { 128, "K" }, { 1024, "N" })", "3", in_hex}),
      with_own_formats({"5.10-arm64", 8, 256, 16, 128},
                       {false, "((((0x003f | 0x0040) + 1) << 1) - 1)", R"({ 0x0010, "X" }, { 0x0080, "I" })",
                        "3", R"("from %pS", (void *)REC->call_site)"})};
  for (OldKernel real : std::vector(kernels)) {
    const auto folder = sample_path("event-formats/" + real.name);
    if (!folder) continue;
    real.formats = read_formats(*folder, "*/*.format");
    real.name += ", real formats";
    kernels.push_back(std::move(real));
  }
  return kernels;
}

}  // namespace kreel::test
