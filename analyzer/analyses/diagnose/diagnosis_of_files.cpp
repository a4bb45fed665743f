#include "analyzer/analyses/diagnose/diagnosis_of_files.h"

#include <algorithm>

#include "analyzer/analyses/diagnose/causes.h"
#include "analyzer/analyses/diagnose/diagnoser.h"
#include "format/base/contains.h"
#include "format/file/read/joined_files.h"

namespace kreel::analyzer {
namespace {

void place_fault(Fault& fault, const JoinedFile& file) {
  const auto place = [&](Time& time) { time = file.placement.place(time); };
  fault.file = file.reader.name();
  place(fault.cause.start);
  place(fault.cause.end);
  for (Finding& effect : fault.effects) {
    place(effect.start);
    place(effect.end);
  }
  for (TimeRange& repeat : fault.repeats) {
    place(repeat.begin);
    place(repeat.end);
  }
  for (WakeLink& link : fault.wakers) place(link.woken);
}

Diagnosis diagnose_file(const JoinedFile& file, const Replay& whole) {
  Selection selection = whole.selection();
  if (file.is_shortened()) selection.range.begin = std::max(selection.range.begin, file.first);
  selection.range = file.placement.in_file(selection.range);
  Replay replay(file.reader, selection, whole.symbol_options());
  replay.on_progress([&](Time time) { return whole.report_progress(file.placement.place(time)); });
  Diagnoser diagnoser(replay);
  replay.run();
  Diagnosis diagnosis = diagnoser.diagnosis();
  for (Fault& fault : diagnosis.faults) place_fault(fault, file);
  return diagnosis;
}

// A check has run if it ran on any file. Its limits then name the files that it could not look at.
std::vector<Check> merge_checks(const std::vector<std::pair<std::string, const Diagnosis*>>& files) {
  std::vector<Check> all = files.back().second->checks;
  for (size_t i = 0; i < all.size(); ++i) {
    Check merged{all[i].name, all[i].what};
    for (const auto& [name, diagnosis] : files) {
      const Check& own = diagnosis->checks.at(i);
      merged.ran |= own.ran;
      if (!own.ran) merged.notes.push_back("it could not look at " + name);
      for (const std::string& note : own.ran ? own.notes : std::vector<std::string>())
        add_once(merged.notes, note);
    }
    if (merged.ran) all[i] = std::move(merged);
  }
  return all;
}

}  // namespace

Diagnosis DiagnosisOfFiles::diagnosis(Time since) {
  const std::span<const JoinedFile> files = replay_.trace().joined()->files();
  const Time now = replay_.observed_end();
  const TimeRange range{since, replay_.has_intervals() && now < replay_.status().end ? now : TimeRange{}.end};
  Diagnosis all;
  std::vector<std::pair<std::string, const Diagnosis*>> read;
  for (const JoinedFile& file : files) {
    // If no file has the time, the last one says for each check that there was nothing to look at.
    const bool is_wanted = replay_.selection().range.touches(file.first, file.last) && file.first < range.end;
    if (!is_wanted && !(read.empty() && &file == &files.back())) continue;
    if (!done_.contains(file.first)) done_[file.first] = diagnose_file(file, replay_);
    const Diagnosis& own = done_[file.first];
    read.emplace_back(file.reader.name(), &own);
    std::ranges::copy_if(own.faults, std::back_inserter(all.faults),
                         [&](const Fault& fault) { return range.contains(fault.cause.start); });
  }
  sort_worst_first(all.faults);
  all.checks = merge_checks(read);
  return all;
}

}  // namespace kreel::analyzer
