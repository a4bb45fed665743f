#include "recorder/session/recording.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "format/base/units.h"
#include "format/model/shortfall_settings.h"
#include "recorder/log/messages.h"
#include "recorder/machine/clock.h"
#include "recorder/machine/host.h"
#include "recorder/session/queued_output.h"

namespace kreel::recorder {
namespace {

using namespace std::chrono_literals;

// How long the end of a recording waits for /proc or for a CPU, either of which may never answer.
constexpr Duration kPatience = 5s;
// The watermark advances only after Coverage::inspect, so the loop wakes this long before a flush to run it.
// Otherwise live readers would have to wait for the following flush.
constexpr Duration kInspectionLead = 10ms;

}  // namespace

Recording::Recording(Setup& setup)
    : setup_(setup),
      options_(setup.options),
      processes_(setup.memory.process_bytes),
      cgroups_(processes_, setup.cgroup_moves, static_cast<bool>(setup.target.cgroup), task_listener()),
      seeder_(processes_, cgroups_, setup.watched_processes(), setup.needs_mappings(), mapping_listener(),
              setup.share_of_budget(0.3, 0.05)),
      destination_(make_destination()),
      writer_(make_writer()),
      samples_(setup.events, processes_, setup.symbols, writer_, task_listener()),
      coverage_(setup.events, setup.rings, *setup.event_set, setup.probes, setup.kernel_worker, samples_,
                writer_),
      drain_(setup.rings, samples_, coverage_, processes_, cgroups_, setup.symbols, writer_, setup.team,
             change_options()),
      extensions_due_(setup.extensions.size()) {
  coverage_.add_edge(writer_.info().start, enabled_, setup.target.is_command);
  budget_.emplace(setup, drain_, coverage_, processes_, writer_, *destination_,
                  std::bind_front(&Recording::add_mark, this));
  if (setup.counters != nullptr)
    setup.counters->on_change(std::bind_front(&BudgetKeeper::on_counters, &*budget_));
  if (setup.presets.task_states && proc_shows_our_pids()) {
    TaskStates::Options states{setup.watched_processes(), setup.share_of_budget(0.04, 0.0025),
                               std::bind_front(&BudgetKeeper::on_blocked_task, &*budget_)};
    task_states_.emplace(std::move(states), setup.proc_worker, processes_, setup.symbols, writer_);
  }
}

// The workers' jobs refer to this object's members, so they must finish first.
Recording::~Recording() { setup_.join_workers(); }

MappingListener Recording::mapping_listener() {
  return [this](Pid pid, const MappedFile& file, const Mapping& mapping) {
    for (const auto& extension : setup_.extensions) extension->on_mapping(pid, file, mapping);
  };
}

TaskListener Recording::task_listener() {
  return [this](const Task& task) {
    if (budget_) budget_->on_task(task);
    if (setup_.cgroup_counters && task.cgroup != nullptr)
      setup_.cgroup_counters->note_active(task.cgroup->path());
    for (const auto& extension : setup_.extensions) extension->on_task(task);
  };
}

TaskChanges::Options Recording::change_options() {
  const auto is_tied = [this](const PlannedEvent& event) {
    return setup_.event_set->is_tied_to_threads(event);
  };
  const bool sees_all_tasks = setup_.event_set->sees_all_tasks();
  const auto on_detach = [this, sees_all_tasks, has_tied = std::ranges::any_of(setup_.events, is_tied)](
                             Time time, Pid pid) {
    if (has_tied && (!sees_all_tasks || writer_.is_in_scope(pid))) coverage_.add_detached(time);
  };
  return {setup_.needs_mappings(), sees_all_tasks, mapping_listener(), task_listener(), on_detach};
}

std::unique_ptr<Destination> Recording::make_destination() {
  if (options_.flight.is_on) {
    auto history = std::make_unique<MemoryOutput>(setup_.memory.frame_bytes,
                                                  options_.output.max_size.value_or(UINT64_MAX));
    memory_output_ = history.get();
    snapshots_.emplace(options_.flight, options_.output, memory_output_->history(), setup_.output_worker,
                       options_.quiet);
    return history;
  }
  const auto on_stop = [this](const std::string& reason) {
    warn(reason);
    ask_to_stop();
  };
  const auto on_incident = [this](const FileIncident& incident) {
    warn(incident.message);
    awaits_new_segment_ |= incident.is_replaced;
  };
  return std::make_unique<QueuedOutput>(
      *setup_.output, setup_.output_worker, setup_.memory.frame_bytes,
      QueuedOutput::Listener{on_stop, on_incident, [this] { handle_signals(); }});
}

TraceInfo Recording::begin() {
  TraceInfo info = setup_.describe();
  // Better to fail now than after the command has run and the old trace has been moved.
  if (!options_.ready_file.empty()) {
    const std::string folder = options_.ready_file.substr(0, options_.ready_file.rfind('/') + 1) + ".";
    if (faccessat(AT_FDCWD, folder.c_str(), W_OK, AT_EACCESS) != 0)
      throw SystemError("cannot create " + options_.ready_file);
  }
  announce();
  raise_priority();
  setup_.event_set->enable_side_band();
  if (setup_.event_set->may_lack_threads()) info.settings.set(shortfall::kThreads.setting, "1");
  if (!seeder_.seed()) {
    warn(shortfall::kEarlierNames.warning);
    info.settings.set(shortfall::kEarlierNames.setting, "1");
  }
  info.wall_clock = read_wall_clock();
  info.start = now();
  setup_.event_set->start();
  if (setup_.presets.followed) setup_.follower->start(*setup_.presets.followed);
  for (const auto& extension : setup_.extensions) extension->start(info.start);
  enabled_ = now();
  if (setup_.command) setup_.command->release();
  return info;
}

// The writer replaces the older trace, so it is made only when nothing else can fail.
TraceWriter Recording::make_writer() {
  TraceInfo info = begin();
  WriterOptions options = setup_.memory.writer;
  options.symbols = &setup_.symbols;
  options.wall_clock = read_wall_clock;
  options.in_parallel = [this](size_t count, const Team::Job& job) { setup_.team.run(count, job); };
  memory_output_ != nullptr ? memory_output_->shape(options) : setup_.output->shape(options);
  for (const auto& extension : setup_.extensions) extension->prepare(info, options);
  return {*destination_, std::move(info), std::move(options)};
}

void Recording::announce() {
  if (options_.quiet) return;
  if (options_.max_memory || !setup_.command) say(setup_.memory.describe(setup_.memory_request));
  if (snapshots_) {
    say(fmt::format("recording in memory; 'kreel ctl snapshot' or 'kill -USR2 {}' writes {}", getpid(),
                    snapshots_->pattern()));
  }
}

int Recording::run() {
  if (!options_.ready_file.empty()) {
    destination_->after_writing([this] { open_file(options_.ready_file, O_WRONLY | O_CREAT, 0644); });
  }
  const Time deadline = options_.duration ? enabled_ + *options_.duration : kEndOfTime;
  while (!stop_asked_) {
    step(deadline);
    if (now() >= deadline || (!setup_.command && coverage_.targets_have_exited())) ask_to_stop();
  }
  finish();
  const int status = setup_.command ? setup_.command->end() : 0;
  return status == 0 && snapshots_ && snapshots_->has_failed() ? 1 : status;
}

// Replies are taken before the round and run after it, so each finds the events up to its own time read.
void Recording::step(Time latest) {
  const size_t first_client = wait(latest);
  const auto is_ready = [](const pollfd& watched) { return watched.revents != 0; };
  if (is_ready(watched_.front())) handle_signals();
  const std::vector<Reply> replies = setup_.inbox.take();
  const bool can_write = !is_finished_ && destination_->has_room();
  if (can_write) drained_ = drain_.round();
  for (const Reply& reply : replies) reply();
  if (std::ranges::any_of(std::span(watched_).subspan(first_client), is_ready)) {
    setup_.control->serve(
        [this](const ControlRequest& request, const Respond& respond) { handle_request(request, respond); });
  }
  if (!is_finished_) {
    budget_->update(
        now(), /*is_starting=*/task_states_ && !task_states_->has_looked() && now() - enabled_ < kPatience);
    // The watermark is written at each flush, which full chunks cause too, and in a snapshot.
    const bool has_flushed = std::exchange(flushes_, writer_.flushes()) != writer_.flushes();
    coverage_.inspect(now(), has_flushed || now() + kInspectionLead >= next_flush_ ||
                                 (snapshots_ && snapshots_->due(now())));
  }
  if (can_write) run_due_work(now());
  update_status(now());
}

// Returns where the control socket's descriptors start among those watched.
size_t Recording::wait(Time until) {
  watched_.assign({{setup_.signals.descriptor(), POLLIN}, {setup_.inbox.descriptor(), POLLIN}});
  size_t first_side_band = watched_.size();
  if (!is_finished_) until = std::min({until, coverage_.next_inspection(), budget_->next_update()});
  if (!is_finished_ && destination_->has_room()) {
    for (const CpuRings& rings : setup_.rings) watched_.push_back({rings.samples.descriptor(), POLLIN});
    const std::optional<Time> pause_end = budget_->side_band_pause(now());
    until = std::min(until, pause_end.value_or(until));
    first_side_band = watched_.size();
    for (size_t slot = 0; slot < setup_.rings.size() && !pause_end; ++slot)
      watched_.push_back({setup_.rings[slot].side_band.descriptor(), POLLIN});
    until =
        std::min(until, now() + kInspectionLead < next_flush_ ? next_flush_ - kInspectionLead : next_flush_);
    for (const Time due : extensions_due_) until = std::min(until, due);
    if (const auto due = snapshots_ ? snapshots_->due(now()) : std::nullopt)
      until = std::min(until, std::max(*due, now() + 20ms));
  }
  const size_t first_client = watched_.size();
  setup_.control->add_descriptors(watched_);
  const Duration left = std::min<Duration>(elapsed(now(), until), 1s - 1ns);
  const timespec timeout{0, left.count()};
  ppoll(watched_.data(), watched_.size(), &timeout, nullptr);
  for (size_t i = first_side_band; i < first_client; ++i) {
    if (watched_[i].revents != 0) budget_->note_side_band_wakeup(now());
  }
  return first_client;
}

void Recording::run_due_work(Time now) {
  if (snapshots_) notice_triggers();
  if (coverage_.take_side_band_loss()) seeder_.note_lost_records();
  if (std::exchange(awaits_new_segment_, false)) {
    ++outputs_replaced_;
    writer_.close_segment();
    add_mark(now, "the file before this one was deleted, moved or overwritten");
  }
  if (!stop_asked_) {
    seeder_.rescan_if_due(setup_.proc_worker, now);
    if (task_states_) task_states_->look_if_due(now, destination_->segment());
  }
  for (size_t i = 0; i < extensions_due_.size(); ++i) {
    if (now < extensions_due_[i]) continue;
    Extension& extension = *setup_.extensions[i];
    extension.run(writer_, recorder::now());
    const Time next = extensions_due_[i] + extension.period();
    extensions_due_[i] = next > now ? next : now + extension.period();
  }
  budget_->write_notes(recorder::now());
  is_flush_due(now) ? flush() : advance(now);
  if (snapshots_ && !stop_asked_) take_snapshot_if_due(now);
}

// Symbol names arrive just after their events. The flush waits briefly for them, as it may be the last one.
bool Recording::is_flush_due(Time now) {
  bool expects_more = false;
  for (const auto& extension : setup_.extensions) expects_more |= extension->after_round(writer_);
  // Once the inspection is done, there is no need to wake up again for the flush.
  if (!is_flush_put_off_ && coverage_.inspected() + kInspectionLead >= next_flush_)
    next_flush_ = std::min(next_flush_, now);
  if (now >= next_flush_ && expects_more && !is_flush_put_off_) {
    is_flush_put_off_ = true;
    next_flush_ = now + options_.flush / 16;
  }
  const bool is_due = now >= next_flush_ || (is_flush_put_off_ && !expects_more);
  if (is_due) is_flush_put_off_ = false;
  return is_due;
}

void Recording::note_missed_names(Time now) {
  uint64_t missed = processes_.take_missed();
  if (missed > 0) seeder_.note_shortage();
  for (const auto& extension : setup_.extensions) missed += extension->take_missed_names();
  coverage_.add_missed_names(missed, now);
}

void Recording::advance(Time now) {
  coverage_.advance(std::min(drained_, task_states_ ? task_states_->earliest(now) : kEndOfTime), now);
}

void Recording::flush() {
  const Time time = now();
  // Flush early enough for the sync to finish within --flush, but no earlier, as each flush costs a frame.
  next_flush_ = time + options_.flush -
                std::clamp(2 * destination_->sync_time(), options_.flush / 10, options_.flush / 4);
  coverage_.write_open_gaps(drained_);
  note_missed_names(time);
  advance(time);
  writer_.flush();
  flushes_ = writer_.flushes();
  destination_->sync();
}

bool Recording::step_until(const std::function<bool()>& is_done, std::optional<Duration> patience) {
  const Time deadline = patience ? now() + *patience : kEndOfTime;
  while (!is_done() && now() < deadline) step(deadline);
  // If the recorder was stopped or starved past the deadline, the reply may be waiting in the inbox.
  if (!is_done()) step(now());
  return is_done();
}

void Recording::list_tasks(Time now) {
  budget_->note_task_listing(now);
  task_states_->look(now);
}

void Recording::finish() {
  if (task_states_) {
    const auto has_looked = [&] { return !task_states_->is_looking(); };
    if (step_until(has_looked, kPatience)) list_tasks(now());
    step_until(has_looked, kPatience);
  }
  // Periodic flushes continue during this wait, so a locked-up CPU keeps no events from reaching the disk.
  budget_->stop();
  coverage_.stop();
  if (!step_until([&] { return coverage_.has_stopped(); }, kPatience)) {
    warn("a CPU does not answer, so losses at the very end are not counted");
  }
  step_until([&] { return destination_->has_room(); });
  drain_.round();
  if (snapshots_) notice_triggers();
  const Time end = coverage_.finish(setup_.target.is_command && setup_.command->has_exited());
  write_end(end);
  summarize(end);
  Status last = status();
  last.state = "stopped";
  setup_.control->close();
  for (const Respond& respond : std::exchange(waiting_for_stop_, {})) respond({.facts = last.facts()});
}

void Recording::settle(Time end) {
  for (const auto& extension : setup_.extensions) extension->settle(writer_, end);
  budget_->settle(end);
  note_missed_names(end);
}

void Recording::write_end(Time end) {
  is_finished_ = true;
  if (snapshots_) {
    writer_.advance(end);
    if (snapshots_->due(end)) take_snapshot(end);
    step_until([&] { return !snapshots_->is_writing(); });
    return;
  }
  settle(end);
  writer_.advance(end);
  writer_.finish(end);
  destination_->sync();
  const auto is_written = std::make_shared<bool>(false);
  destination_->after_writing([is_written] { *is_written = true; });
  step_until([&] { return *is_written; });
}

void Recording::summarize(Time end) {
  const uint64_t dropped = snapshots_ ? 0 : setup_.output->dropped();
  if (!options_.quiet) {
    const std::string written =
        snapshots_
            ? format_count(snapshots_->written(), "snapshot")
            : fmt::format("{} to {}{}", format_size(destination_->size()), setup_.output->name(),
                          setup_.output->has_wrapped() ? ", which keeps only the newest (--max-size)" : "");
    say(fmt::format("{}, {} lost, in {}; wrote {}", format_count(drain_.samples() - dropped, "event"),
                    format_count(coverage_.lost() + dropped), format_duration(end - writer_.info().start),
                    written));
    say(budget_->summary());
  }
  coverage_.log().warn_of_the_rest();
}

}  // namespace kreel::recorder
