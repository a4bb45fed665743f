#include "analyzer/timeline/survey_cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

// For the adapter that lets a task find the trace's pool of cgroups.
#define CEREAL_FUTURE_EXPERIMENTAL
#include <cereal/archives/adapters.hpp>
#include <cereal/archives/binary.hpp>
#include <cereal/types/chrono.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include <fstream>

#include "analyzer/timeline/outline.h"
#include "format/base/strings.h"
#include "format/file/read/joined_files.h"
#include "format/file/read/preamble.h"

// The structured bindings stop compiling when a struct gains a member, so none can be forgotten here.
namespace cereal {

using namespace kreel;
using namespace kreel::analyzer;

void save(BinaryOutputArchive& archive, const std::vector<timeline::Slice>& slices) {
  archive(slices.size(), binary_data(slices.data(), slices.size() * sizeof(timeline::Slice)));
}

void load(BinaryInputArchive& archive, std::vector<timeline::Slice>& slices) {
  size_t count = 0;
  archive(count);
  slices.resize(count);
  archive(binary_data(slices.data(), count * sizeof(timeline::Slice)));
}

void save(BinaryOutputArchive& archive, const Task& task) {
  const auto& [pid, tid, birth, comm, is_32_bit, cgroup] = task;
  archive(pid, tid, birth, std::string(comm.view()), is_32_bit, cgroup != nullptr);
  if (cgroup != nullptr) archive(cgroup->path(), cgroup->container(), cgroup->pod());
}

void load(BinaryInputArchive& archive, Task& task) {
  std::string comm, path, container, pod;
  bool has_cgroup = false;
  archive(task.pid, task.tid, task.birth, comm, task.is_32_bit, has_cgroup);
  task.comm = Comm(comm);
  if (!has_cgroup) return;
  archive(path, container, pod);
  task.cgroup = get_user_data<CgroupPool>(archive).intern({path, container, pod});
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define KREEL_MEMBERS(Type, ...)                  \
  template <typename Archive>                     \
  void serialize(Archive& archive, Type& value) { \
    auto& [__VA_ARGS__] = value;                  \
    archive(__VA_ARGS__);                         \
  }
// NOLINTEND(bugprone-macro-parentheses)
KREEL_MEMBERS(TimeRange, begin, end)
KREEL_MEMBERS(Warning, code, text)
KREEL_MEMBERS(NamedFrame, name, has_symbol, offset, address, module, in_kernel, is_inlined, file, line)
KREEL_MEMBERS(Finding, kind, severity, weight, summary, start, end, cpu, tid, evidence, stack, command,
              advice, resource, victims, blocker, origin, may_be_other_cpu)
KREEL_MEMBERS(WakeLink, sleeper, state, slept, sleeper_stack, woken, source, waker, waker_stack)
KREEL_MEMBERS(Fault, cause, wakers, effects, repeats, record, file)
KREEL_MEMBERS(Check, name, what, ran, notes, lack)
KREEL_MEMBERS(Diagnosis, faults, checks)
KREEL_MEMBERS(timeline::Thread, task, on_cpu, sampled, events, has_calls, earlier)
KREEL_MEMBERS(timeline::Curve::Point, time, low, high, last)
KREEL_MEMBERS(timeline::Disk, device, name)
KREEL_MEMBERS(timeline::UserMark, time, text)
KREEL_MEMBERS(timeline::TileRequest, range, resolution, threads, most_cpu_slices, most_thread_slices)
#undef KREEL_MEMBERS

}  // namespace cereal

namespace kreel::analyzer::timeline {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kEntrySuffix = ".survey";

// An entry begins with this checksum of its other bytes. Nothing else checks its sizes and indexes.
uint64_t checksum_of(const fs::path& entry) {
  const UniqueFd file = open_file(entry, O_RDONLY);
  Bytes block(256 << 10);
  uint64_t sum = 0, offset = sizeof sum;
  for (size_t size = 0; (size = read_at(file.get(), block, offset, entry.native())) > 0; offset += size)
    sum = crc32_z(sum, block.data(), size);
  return sum;
}

// Saves or loads, by the archive and by whether the arguments are const.
void transfer(auto& archive, auto& survey, auto& tile, auto& threads, auto& call_names) {
  archive(tile.request, threads, call_names, tile.cpu_tracks, tile.thread_tracks);
  archive(tile.disk_tracks.disks, tile.disk_tracks.quick, *tile.disk_tracks.slow);
  archive(survey.recorder, survey.density, survey.counters, survey.outstanding, survey.marks, survey.warnings,
          survey.diagnosis, survey.diagnosis_warnings);
}

}  // namespace

// Throws if the file is not itself a trace.
fs::path SurveyCache::path_of(const TraceReader& trace, const SymbolOptions& symbols) const {
  const std::string& name =
      (trace.joined() != nullptr ? trace.joined()->files().back().reader : trace).name();
  Bytes head(kPreambleBytes);
  head.resize(read_at(open_file(name, O_RDONLY).get(), head, 0, name));
  const fs::path program = "/proc/self/exe";
  const std::string rest =
      fmt::format("{} {} {} {} {} {} {} {}", trace.file_size(), to_ns(trace.status().begin),
                  to_ns(trace.status().end), join(symbols.folders, "\n"), symbols.sysroot, symbols.trace_only,
                  fs::file_size(program), fs::last_write_time(program).time_since_epoch().count());
  return folder_ / fmt::format("{:016x}-{:016x}{}", raw(parse_preamble(head, name).trace_id),
                               std::hash<std::string>{}(rest), kEntrySuffix);
}

std::shared_ptr<const Survey> SurveyCache::load(const TraceReader& trace, const SymbolOptions& symbols) const
    try {
  const fs::path path = path_of(trace, symbols);
  std::ifstream file(path, std::ios::binary);
  cereal::UserDataAdapter<CgroupPool, cereal::BinaryInputArchive> archive(trace.cgroups(), file);
  uint64_t checksum = 0;
  archive(checksum);
  if (checksum != checksum_of(path)) return nullptr;
  const auto survey = std::make_shared<Survey>(whole_range(trace));
  const auto tile = std::make_shared<TrackTile>();
  const auto threads = std::make_shared<ThreadTable>();
  const auto call_names = std::make_shared<CallNames>();
  transfer(archive, *survey, *tile, *threads, *call_names);
  tile->threads = threads;
  tile->call_names = call_names;
  survey->tile = tile;
  fs::last_write_time(path, fs::file_time_type::clock::now());
  return survey;
} catch (const std::exception&) {
  return nullptr;
}

void SurveyCache::store(const TraceReader& trace, const SymbolOptions& symbols, const Survey& survey) const {
  if (!trace.status().complete ||
      std::ranges::count(survey.warnings, WarningCode::damaged, &Warning::code) > 0)
    return;
  fs::path unfinished;
  try {
    const fs::path path = path_of(trace, symbols);
    fs::create_directories(folder_);
    // A survey holds the trace's names, so it is as private as the trace.
    fs::permissions(folder_, fs::perms::owner_all);
    unfinished = fs::path(path).replace_extension(fmt::format("{}{}", ::getpid(), kEntrySuffix));
    std::ofstream file;
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.open(unfinished, std::ios::binary);
    cereal::BinaryOutputArchive archive(file);
    archive(uint64_t{0});
    transfer(archive, survey, *survey.tile, *survey.tile->threads, *survey.tile->call_names);
    file.flush().seekp(0);
    archive(checksum_of(unfinished));
    file.close();
    fs::rename(unfinished, path);
    trim();
  } catch (const std::exception&) {
    ::unlink(unfinished.c_str());
  }
}

void SurveyCache::forget(const TraceReader& trace, const SymbolOptions& symbols) const try {
  fs::remove(path_of(trace, symbols));
} catch (const std::exception&) {
  // Such a file has no entry.
}

void SurveyCache::trim() const {
  std::vector<fs::directory_entry> entries(fs::directory_iterator(folder_), fs::directory_iterator{});
  std::erase_if(entries,
                [](const fs::directory_entry& entry) { return entry.path().extension() != kEntrySuffix; });
  std::ranges::sort(entries, std::greater{},
                    [](const fs::directory_entry& entry) { return entry.last_write_time(); });
  for (uint64_t bytes = 0; const fs::directory_entry& entry : entries) {
    if ((bytes += entry.file_size()) > most_bytes_) fs::remove(entry);
  }
}

}  // namespace kreel::analyzer::timeline
