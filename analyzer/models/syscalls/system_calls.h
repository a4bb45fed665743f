// Pairs each system call's entry with its exit, from the raw_syscalls events or else from the syscalls
// events.
#pragma once

#include <array>

#include "analyzer/models/pairing/pairing.h"
#include "analyzer/models/pairing/stage_type.h"

namespace kreel::analyzer {

// Stands for a name, such as "read". Counts from 0, in the order in which one replay meets the names.
enum class CallId : uint32_t {};

class SystemCalls {
 public:
  // `error` is a positive errno, or 0.
  using CallHandler = std::function<void(CallId, const Moment& start, const Event& exit, int64_t error)>;

  // For Replay::model. Throws MissingEvents.
  explicit SystemCalls(Replay& replay);
  SystemCalls(const SystemCalls&) = delete;
  SystemCalls& operator=(const SystemCalls&) = delete;

  void keep_stacks() { keeps_stacks_ = true; }
  // Called as each call returns, whatever the selection.
  void on_call(CallHandler handler) { listeners_.push_back(std::move(handler)); }
  // Visits the calls that have not returned, oldest first, if the trace would show their return. Returns how
  // many calls are open.
  uint64_t visit_open(const std::function<void(CallId, const Moment&)>& visit) const;

  const std::string& name_of(CallId id) const { return names_[raw(id)]; }
  const std::vector<const EventType*>& types() const { return types_; }
  const Unpaired& unpaired() const { return unpaired_; }
  Warnings warnings() const;

 private:
  struct Call {
    CallId id{};
    bool returns = true;
  };
  struct Entered {
    int64_t number = 0;
    CallId id{};
  };

  void subscribe_by_number(const EventType& enter, const EventType& exit);
  void subscribe_by_name(const StagePair& pair);
  void follow_tasks();
  void note_types(const EventType& enter, const EventType& exit);
  Call add_call(const std::string& name);
  Call call_numbered(int64_t number, const Task& task);
  Moment moment_of(const Event& event);
  void on_enter(const Event& event, int64_t number, Call call);
  bool was_between_calls(const Event& event, bool has_failed);
  template <typename FindCall>
  void on_exit(const Event& event, int64_t number, const Field* ret, const FindCall& find_call);

  Replay& replay_;
  std::vector<CallHandler> listeners_;
  Pairing<Tid, Entered> calls_;
  Unpaired unpaired_;
  std::vector<const EventType*> types_;
  std::vector<std::string> names_;
  std::array<std::optional<Call>, 1024> common_;
  // By system call number, and whether the task is 32-bit.
  absl::flat_hash_map<std::pair<int64_t, bool>, std::optional<Call>> rare_;
  absl::flat_hash_map<std::string, Call> by_name_;
  absl::flat_hash_map<Tid, Time> lone_exits_;  // each thread's latest exit that had no entry
  bool keeps_stacks_ = false;
  bool needs_table_ = false;
  bool may_mispair_ = false;
  bool sees_every_entry_ = true;
  bool sees_every_exit_ = true;
};

// The name of the call with this number, as this task made it.
std::string syscall_name(const TraceInfo& info, const Task& task, int64_t number);
// The errno that a call's result stands for, or 0.
constexpr int64_t errno_of(int64_t result) { return result < 0 && result >= -4095 ? -result : 0; }
// Whether programs make this call in order to wait for work, so that its length is seldom a fault.
bool is_idle_call(std::string_view name);

}  // namespace kreel::analyzer
