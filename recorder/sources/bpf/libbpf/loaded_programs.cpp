#include "recorder/sources/bpf/libbpf/loaded_programs.h"

#include <bpf/libbpf.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "format/base/strings.h"
#include "format/recording/selectors/bpf_filter.h"
#include "recorder/log/messages.h"
#include "recorder/sources/events/refusal.h"

namespace kreel::recorder {
namespace {

// "sched:sched_switch" for SEC("tracepoint/sched/sched_switch"); nothing for SEC("tracepoint").
std::string target_of(const bpf_program* program) {
  const std::string_view section = bpf_program__section_name(program);
  const size_t slash = section.find('/');
  std::string target(slash == std::string_view::npos ? "" : section.substr(slash + 1));
  std::ranges::replace(target, '/', ':');
  return target;
}

std::string describe(const bpf_program* program) {
  return fmt::format("{} in SEC(\"{}\")", bpf_program__name(program), bpf_program__section_name(program));
}

// The section must fit the event: a program written for another event would read the wrong fields.
bpf_program* choose_filter(const BpfObject& object, const EventType& type) {
  const bool is_probe = type.source == EventSource::probe;
  const std::string own_target = is_probe ? type.name.substr(type.name.find(':') + 1) : type.name;
  const std::vector<bpf_program*> programs = object.programs();
  for (const std::string& target : {own_target, std::string()}) {
    const auto fits = [&](const bpf_program* program) {
      return bpf_program__type(program) == (is_probe ? BPF_PROG_TYPE_KPROBE : BPF_PROG_TYPE_TRACEPOINT) &&
             target_of(program) == target;
    };
    if (std::ranges::count_if(programs, fits) > 1)
      throw UsageError(fmt::format("{} has several programs for {}; keep one", object.path(), type.name));
    if (const auto found = std::ranges::find_if(programs, fits); found != programs.end()) return *found;
  }
  std::string section = is_probe ? type.name : "tracepoint/" + type.name;
  std::ranges::replace(section, ':', '/');
  std::vector<std::string> present;
  std::ranges::transform(programs, std::back_inserter(present), describe);
  throw UsageError(
      fmt::format("--bpf-filter applies to the -e before it, and {} has no program for {}; put one in "
                  "SEC(\"{}\"). It has {}",
                  object.path(), type.name, section, present.empty() ? "none" : join(present, ", ")));
}

}  // namespace

LoadedPrograms::LoadedPrograms(const BpfRequest& request)
    : events_(request.events), tracefs_(request.tracefs) {
  for (const std::string& path : request.options.objects) {
    const BpfObject& object = objects_.emplace_back(path);
    if (object.programs().empty()) throw Error(path + " has no program; put a function in a SEC(\"...\")");
    for (bpf_program* program : object.programs()) hooks_.push_back({&object, program, nullptr});
  }
  std::set<std::string> filters;
  for (const PlannedEvent& event : events_)
    filters.insert(event.bpf_filters.begin(), event.bpf_filters.end());
  for (const std::string& path : filters) add_filters(path);
  for (BpfObject& object : objects_) object.load();
}

void LoadedPrograms::add_filters(const std::string& path) {
  const BpfObject& object = objects_.emplace_back(path);
  std::set<uint64_t> hooked;
  for (const PlannedEvent& event : events_) {
    if (std::ranges::count(event.bpf_filters, path) > 0 && hooked.insert(event.attr.config).second)
      hooks_.push_back({&object, choose_filter(object, event.type), &event});
  }
  for (bpf_program* program : object.programs())
    bpf_program__set_autoload(program, std::ranges::count(hooks_, program, &Hook::program) > 0);
}

void LoadedPrograms::attach() {
  std::set<const BpfObject*> running;
  std::vector<const Hook*> unplaced;
  for (const Hook& hook : hooks_) {
    if (hook.filtered != nullptr) {
      attach_filter(hook);
    } else if (attach_by_section(hook)) {
      running.insert(hook.object);
    } else {
      unplaced.push_back(&hook);
    }
  }
  for (const Hook* hook : unplaced) {
    const std::string problem =
        fmt::format("{}: {} names no place to attach it", hook->object->path(), describe(hook->program));
    if (!running.contains(hook->object))
      throw Error(problem + R"(; name one, as in SEC("kprobe/vfs_read") or SEC("raw_tp/sched_switch"))");
    warn(problem + ", so it is not attached");
  }
}

void LoadedPrograms::attach_filter(const Hook& hook) {
  const EventType& type = hook.filtered->type;
  attach_to_event(hook, type.name, hook.filtered->attr.config);
  if (type.source != EventSource::tracepoint) return;
  warn(fmt::format("while this records, what {} drops of {} is hidden from every perf user on the machine",
                   hook.object->path(), type.name));
}

bool LoadedPrograms::attach_by_section(const Hook& hook) {
  const std::string target = target_of(hook.program), &path = hook.object->path();
  if (bpf_program__type(hook.program) == BPF_PROG_TYPE_TRACEPOINT && !target.empty()) {
    if (!tracefs_.has_event(target)) {
      throw Error(fmt::format("{}: cannot attach {}: this kernel has no tracepoint {}{}", path,
                              describe(hook.program), target, did_you_mean(target, tracefs_.event_names())));
    }
    if (attach_to_event(hook, target, tracefs_.format(target).kernel_id)) {
      warn(fmt::format(
          "{}: when {} returns 0, it drops {} from the trace, so that event counts as filtered. A program "
          "in SEC(\"raw_tp/...\") would drop nothing",
          path, bpf_program__name(hook.program), target));
    }
    return true;
  }
  const LibbpfLog log;
  bpf_link* link = bpf_program__attach(hook.program);
  const int code = errno;
  if (link != nullptr) {
    links_.emplace_back(link, bpf_link__destroy);
  } else if (code != EOPNOTSUPP || !log.tail().empty()) {
    throw Error(fmt::format("{}: cannot attach {}: {}{}", path, describe(hook.program),
                            code == ENOENT ? "this machine has no such attach point" : std::strerror(code),
                            log.tail()));
  }
  return link != nullptr;
}

// The kernel keeps one list of programs for each tracepoint, shared by all users and CPUs. So a single
// disabled event keeps the program attached everywhere, even if a CPU goes offline.
bool LoadedPrograms::attach_to_event(const Hook& hook, const std::string& event, uint64_t kernel_id) {
  const perf_event_attr attr = base_attr(PERF_TYPE_TRACEPOINT, kernel_id);
  if (const int code = try_event(attr); code != 0) throw explain_refusal(event, attr, code);
  try {
    holders_.emplace_back(attr, own_place()).set_bpf_program(bpf_program__fd(hook.program));
  } catch (const SystemError& error) {
    throw Error(
        fmt::format("{}: cannot attach {} to {}: {}", hook.object->path(), describe(hook.program), event,
                    error.code() == EACCES
                        ? "it reads past the event's last field; 'kreel-record --list' shows the fields"
                        : std::strerror(error.code())));
  }
  const size_t before = filtered_.size();
  for (const PlannedEvent& planned : events_) {
    if (planned.format && planned.attr.config == kernel_id)
      filtered_.emplace_back(planned.type.id, bpf_program__name(hook.program));
  }
  return filtered_.size() > before;
}

void LoadedPrograms::mark_filtered(std::vector<EventType>& types) const {
  for (const auto& [type, program] : filtered_) mark_bpf_filtered(types[raw(type)], program);
}

}  // namespace kreel::recorder
