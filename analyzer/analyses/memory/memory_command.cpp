// Where the machine's memory is, and what grew.
#include <algorithm>
#include <array>

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/analyses/memory/growth_finder.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

// The bytes of something in the first sample and in the last.
struct Sizes {
  int64_t first = 0, last = 0;

  static Sizes of(const CounterSeries* series) {
    return series != nullptr ? Sizes{series->first.value, series->last.value} : Sizes{};
  }
  Sizes without(Sizes part) const {
    return {std::max<int64_t>(first - part.first, 0), std::max<int64_t>(last - part.last, 0)};
  }
  int64_t change() const { return last - first; }
};

Table size_table(std::string key, std::string title, std::vector<Column> columns) {
  columns.insert(columns.end(),
                 {{"first_bytes", "FIRST"}, {"last_bytes", "LAST"}, {"change_bytes", "CHANGE", kMeasure}});
  return {std::move(key), std::move(title), std::move(columns)};
}

std::vector<Value> with_sizes(std::vector<Value> row, Sizes sizes) {
  row.insert(row.end(),
             {ByteCount{static_cast<uint64_t>(sizes.first)}, ByteCount{static_cast<uint64_t>(sizes.last)},
              ByteCount{static_cast<uint64_t>(std::abs(sizes.change())), sizes.change() < 0}});
  return row;
}

Table growth_table(const std::vector<Growth>& found) {
  Table table{.key = "growing",
              .title = "What grew steadily",
              .columns = {{"kind", "", kKey},
                          {"what", "WHAT", kKey},
                          {"pid"},
                          {"counter"},
                          {"first"},
                          {"last"},
                          {"per_second", "", kMeasure},
                          {"", "GREW BY"},
                          {"", "AN HOUR"},
                          {"start_ns", "FROM"},
                          {"end_ns"},
                          {"time_left_ns", "RUNS OUT IN"},
                          {"function", "FUNCTION"},
                          {"evidence"},
                          {"stack", "STACK"}},
              .when_empty = "Nothing grew steadily.",
              .is_ranked = true};
  for (const Growth& one : found) {
    table.rows.push_back(
        {to_string(one.holder), describe(one), one.pid, one.counter, one.rise.from, one.rise.to,
         one.rise.per_second(), format_amount(one, static_cast<double>(one.rise.amount())),
         format_amount(one, 3600 * one.rise.per_second()), one.rise.time.begin, one.rise.time.end,
         one.time_left, text_or_null(one.function), one.evidence, one.stack});
  }
  return table;
}

Table use_table(const AllSeries& all) {
  struct Use {
    std::string_view name, counter, part;  // `part` is included in `counter`, and has a row of its own
  };
  constexpr auto kUses = std::to_array<Use>({{"free", "memory.free_bytes"},
                                             {"page cache", "memory.cached_bytes", "memory.shared_bytes"},
                                             {"programs", "memory.anon_bytes"},
                                             {"tmpfs and shared", "memory.shared_bytes"},
                                             {"huge pages", "kernel.huge_page_bytes"},
                                             {"slab, reclaimable", "memory.slab_reclaimable_bytes"},
                                             {"slab, unreclaimable", "memory.slab_unreclaimable_bytes"},
                                             {"vmalloc", "memory.vmalloc_bytes", "memory.kernel_stack_bytes"},
                                             {"per-CPU", "memory.percpu_bytes"},
                                             {"kernel stacks", "memory.kernel_stack_bytes"},
                                             {"page tables", "memory.page_table_bytes"},
                                             {"socket buffers", "kernel.socket_bytes"},
                                             {"unexplained pages", "kernel.unexplained_bytes"}});
  Table table = size_table("uses", "Where the memory is", {{"use", "USE", kKey}});
  table.when_empty = "The selected time has no sample of the counters.";
  for (const auto& [name, counter, part] : kUses) {
    if (const CounterSeries* series = find_series(all, counter))
      table.rows.push_back(with_sizes({name}, Sizes::of(series).without(Sizes::of(find_series(all, part)))));
  }
  return table;
}

// The counters "GROUP.THING.MEASURE", each with its thing. Those that grew most come first, and then the
// largest.
std::vector<std::pair<std::string, const CounterSeries*>> by_growth(const AllSeries& all,
                                                                    std::string_view group,
                                                                    std::string_view measure) {
  std::vector<std::pair<std::string, const CounterSeries*>> found;
  for (const CounterSeries* series : all) {
    const std::string_view name = series->counter.own_name();
    if (series->counter.group == group && name.ends_with(measure) && series->max > 0)
      found.emplace_back(name.substr(0, name.size() - measure.size()), series);
  }
  std::ranges::stable_sort(found, std::greater{}, [](const auto& one) {
    return std::pair(one.second->change(), one.second->last.value);
  });
  return found;
}

Table ranked_table(Table table, const AllSeries& all, std::string_view group) {
  table.is_ranked = true;
  for (const auto& [name, series] : by_growth(all, group, ".bytes"))
    table.rows.push_back(with_sizes({name}, Sizes::of(series)));
  return table;
}

Table process_table(const GrowthFinder& finder, const AllSeries& all) {
  Table table = size_table(
      "processes", "Resident memory of the largest processes",
      {{"pid", "", kKey}, {"process", "PROCESS"}, {"threads", "THREADS"}, {"descriptors", "DESCRIPTORS"}});
  table.is_ranked = true;
  const auto last_of = [&](const std::string& name) {
    const CounterSeries* series = find_series(all, name);
    return series != nullptr ? Value{series->last.value} : Value{};
  };
  for (const auto& [name, series] : by_growth(all, "processes", ".resident_bytes")) {
    const Pid pid{to_integer<int32_t>(name).value_or(-1)};
    table.rows.push_back(
        with_sizes({pid, finder.describe_process(pid), last_of("processes." + name + ".threads"),
                    last_of("descriptors." + name + ".open")},
                   Sizes::of(series)));
  }
  return table;
}

class Memory final : public Analysis {
 public:
  // Its figures come from counters, which no level of detail leaves out.
  Accuracy accuracy_with_omissions() const override { return Accuracy::exact; }

  void start(Replay& replay) override {
    if (!counter_interval(replay.info())) throw MissingEvents(replay, "counters", "--preset default -a");
    finder_.emplace(replay);
  }

  Report report(Replay& /*replay*/) override {
    const AllSeries all = finder_->series();
    const auto bytes_of = [&](std::string_view name) {
      return ByteCount{static_cast<uint64_t>(Sizes::of(find_series(all, name)).last)};
    };
    const CounterSeries* dying = find_series(all, "kernel.dying_cgroups");
    return {
        .facts = {{"total_bytes", "Memory", bytes_of("memory.total_bytes")},
                  {"available_bytes", "Available at the end", bytes_of("memory.available_bytes")},
                  {"dying_cgroups", dying != nullptr ? "Dying cgroups" : "",
                   dying != nullptr ? Value{dying->last.value} : Value{}}},
        .tables = {growth_table(finder_->find()), use_table(all), process_table(*finder_, all),
                   ranked_table(size_table("caches", "Slab caches", {{"cache", "CACHE", kKey}}), all, "slab"),
                   ranked_table(
                       size_table("vmalloc", "vmalloc memory, by function", {{"function", "FUNCTION", kKey}}),
                       all, "vmalloc"),
                   ranked_table(size_table("allocinfo", "Kernel memory, by function",
                                           {{"function", "FUNCTION", kKey}}),
                                all, "allocinfo")}};
  }

  void next_interval() override { finder_->clear(); }

 private:
  std::optional<GrowthFinder> finder_;
};

}  // namespace

void add_memory_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back({.name = "memory",
                 .summary = "Where the machine's memory is, and what keeps growing",
                 .examples = "kreel memory trace.kreel\nkreel memory --from 14:05 --to 14:30 trace.kreel",
                 .preset = "default",
                 .make = [] { return std::make_unique<Memory>(); }});
}

}  // namespace kreel::analyzer
