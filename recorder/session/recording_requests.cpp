// The part of a Recording that answers the operator: signals, the control socket, snapshots and the status.
#include <fmt/core.h>
#include <unistd.h>

#include "recorder/log/messages.h"
#include "recorder/machine/clock.h"
#include "recorder/session/recording.h"

namespace kreel::recorder {

using namespace std::chrono_literals;

void Recording::ask_to_stop() {
  if (!stop_asked_) stop_asked_ = now();
}

// Does not use the writer, so it can be called while the writer waits for room in the output queue.
void Recording::handle_signals() {
  while (const auto number = setup_.signals.take()) {
    if (number == SIGUSR2) {
      if (!snapshots_) warn("SIGUSR2 asks for a snapshot, which needs --flight");
      if (snapshots_) snapshot_signalled_ = true;
    } else if (number == SIGUSR1) {
      // SIGUSR1 is an easy typo for SIGUSR2. By default it would kill the recorder and lose the history.
      warn("SIGUSR1 does nothing; SIGUSR2 takes a snapshot");
    } else if (number == SIGCHLD) {
      if (setup_.command && setup_.command->has_exited()) ask_to_stop();
    } else if (!first_stop_signal_) {
      first_stop_signal_ = now();
      ask_to_stop();
    } else if (now() - *first_stop_signal_ > 2s) {
      // A terminal and a parent often both send a signal. Another after 2 s asks to quit at once.
      say("giving up; the trace lacks its end, and can be read all the same");
      setup_.control->close();
      _exit(1);
    }
  }
}

void Recording::handle_request(const ControlRequest& request, const Respond& respond) {
  if (request.verb == ControlVerb::status) return respond({.facts = status().facts()});
  if (request.verb == ControlVerb::stop) {
    constexpr size_t kMostWaiting = 32;
    ask_to_stop();
    if (waiting_for_stop_.size() == kMostWaiting) throw Error("the recorder is already stopping");
    return waiting_for_stop_.push_back(respond);
  }
  if (stop_asked_) throw Error("the recorder is stopping");
  if (request.verb == ControlVerb::pause || request.verb == ControlVerb::resume) {
    return coverage_.set_paused(request.verb == ControlVerb::pause, [respond] { respond({}); });
  }
  if (request.verb == ControlVerb::snapshot) {
    if (!snapshots_)
      throw Error("snapshots need --flight; this recorder's file can be read or copied at any time");
    return ask_for_snapshot(now(), "kreel ctl", respond);
  }
  if (!destination_->has_room()) throw Error("the output is not keeping up, so there is no room for a mark");
  add_mark(now(), request.text);
  respond({});
}

void Recording::add_mark(Time time, std::string_view text) {
  const uint64_t position = 0;
  const Task self{Pid{getpid()}, Tid{getpid()}, {}, Comm(kRecorderName)};
  writer_.add_note(Note::mark, time, self, {&position, &text});
}

void Recording::ask_for_snapshot(Time time, std::string_view cause, const Respond& respond) {
  if (snapshots_->request(time, respond)) add_mark(time, fmt::format("snapshot: {}", cause));
}

void Recording::notice_triggers() {
  if (const auto trigger = samples_.take_trigger()) ask_for_snapshot(trigger->time, trigger->type->name, {});
  if (std::exchange(snapshot_signalled_, false)) ask_for_snapshot(now(), "SIGUSR2", {});
}

// After --after has passed, a snapshot waits up to 3 s for the counts of lost events and the task states,
// and then for the last sample of the counters.
void Recording::take_snapshot_if_due(Time now) {
  const std::optional<Time> due = snapshots_->due(now);
  if (!due || now < *due) return;
  if (task_states_ && !has_looked_for_snapshot_ && !task_states_->is_looking()) {
    list_tasks(now);
    has_looked_for_snapshot_ = true;
  }
  coverage_.write_open_gaps(drained_);
  const bool has_states = !task_states_ || (has_looked_for_snapshot_ && !task_states_->is_looking());
  if (!(has_states && coverage_.watermark() >= *due) && now - *due < 3s) return;
  bool is_ready = true;
  for (const auto& extension : setup_.extensions) is_ready &= extension->get_ready_to_settle(writer_);
  // If the history is short, more draining would overwrite the incident. Then settle blocks instead.
  if (!is_ready && !snapshots_->is_short_of_history()) return;
  const Time end = recorder::now();
  drain_.round();
  coverage_.settle(end);
  take_snapshot(end);
}

void Recording::take_snapshot(Time end) {
  has_looked_for_snapshot_ = false;
  settle(end);
  snapshots_->take(writer_.end_frame(end));
}

Status Recording::status() {
  const Time time = now();
  Status status{.state = stop_asked_                ? "stopping"
                         : coverage_.is_paused()    ? "paused"
                         : destination_->has_room() ? "recording"
                                                    : "waiting for the output",
                .output = snapshots_ ? snapshots_->pattern() : setup_.output->name(),
                .elapsed = time - writer_.info().start,
                .events = drain_.samples(),
                .events_per_second = rate_.update(time, drain_.samples()),
                .lost = coverage_.lost(),
                .missing = coverage_.log().summary(),
                .outputs_replaced = outputs_replaced_,
                .size = destination_->size(),
                .max_memory = setup_.memory.budget,
                .overhead = budget_->status()};
  if (snapshots_) status.flight = {memory_output_->span(time), snapshots_->written(), snapshots_->refused()};
  return status;
}

// A command, or the program that reads the trace, may be writing to the same terminal.
void Recording::update_status(Time now) {
  if (now < next_status_) return;
  next_status_ = now + 500ms;
  rate_.update(now, drain_.samples());
  if (!stop_asked_) coverage_.log().warn_if_due(now);
  const bool shares_terminal = setup_.command || (setup_.output && setup_.output->is_standard_output());
  if (!options_.quiet && !shares_terminal && !is_finished_) show_status(status().line());
}

}  // namespace kreel::recorder
