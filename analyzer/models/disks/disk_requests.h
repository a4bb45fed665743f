// Follows each block request through the kernel's queue and the device.
#pragma once

#include <map>
#include <set>

#include "analyzer/models/disks/block_request.h"
#include "analyzer/models/pairing/pairing.h"

namespace kreel::analyzer {

class Scheduler;

enum class DiskStage : uint8_t {
  queue,
  device,
  bio,  // the whole time in a driver that takes no requests, such as device mapper's
};
inline constexpr size_t kDiskStages = 3;

std::string_view to_string(DiskStage stage);

// One request in one stage. It belongs to the task that queued it.
struct DiskSpan {
  BlockRequest request;
  DiskStage stage{};
  Moment start;
  Time end{};
  Cpu end_cpu = Cpu::none;
  StackId end_stack = StackId::none;
  int64_t error = 0;  // a positive errno
};

class DiskRequests {
 public:
  using SpanHandler = std::function<void(const DiskSpan&)>;

  // For Replay::model. Throws MissingEvents.
  explicit DiskRequests(Replay& replay);
  DiskRequests(const DiskRequests&) = delete;
  DiskRequests& operator=(const DiskRequests&) = delete;

  // Whether only some tasks or CPUs were recorded. A request can complete in any task and on any CPU.
  bool is_partial() const { return is_partial_; }
  // "nvme0n1", or else "259:0".
  std::string device_name(uint32_t device) const;

  void keep_stacks() { keeps_stacks_ = true; }
  // Called as each span ends, whatever the selection.
  void on_span(SpanHandler handler) { listeners_.push_back(std::move(handler)); }
  const Unpaired& unpaired() const { return unpaired_; }
  // The number of unfinished requests, in all stages.
  uint64_t open_count() const { return queued_.open().size() + issued_.open().size() + bios_.open().size(); }

  // A completion can be missing from a trace. So a request without one is ongoing only if its task has not
  // exited, and either that task has been blocked ever since or the device has completed no newer request.
  struct OpenSpan {
    DiskSpan span;  // without an end
    bool is_ongoing = false;
  };
  // Call this before the replay runs if you will call open_spans().
  void watch_tasks();
  // Leaves out queued requests, because one may have been merged into another without an event.
  std::vector<OpenSpan> open_spans();

 private:
  struct Device {
    bool takes_requests = false;
    bool completes_bios = false;
    Time latest_served{};  // the start of the newest request that has completed
  };
  using Requests = Pairing<BlockRequest, BlockRequest>;
  using EventHandler = void (DiskRequests::*)(const Event&, const BlockFields&);

  void subscribe(std::string_view name, EventHandler handler);
  void on_insert(const Event& event, const BlockFields& fields);
  void on_merge(const Event& event, const BlockFields& fields);
  void on_front_merge(const Event& event, const BlockFields& fields);
  void on_issue(const Event& event, const BlockFields& fields);
  void on_requeue(const Event& event, const BlockFields& fields);
  void on_complete(const Event& event, const BlockFields& fields);
  void on_bio_queue(const Event& event, const BlockFields& fields);
  void on_bio_complete(const Event& event, const BlockFields& fields);

  void note_requests(const BlockRequest& request);
  void complete(Requests& requests, DiskStage stage, const Event& event, const BlockFields& fields);
  void hand_out(const Requests::Start& start, DiskStage stage, const Event& end, int64_t error = 0);
  void find_orphans();
  Moment moment_of(const Event& event);

  Replay& replay_;
  Scheduler* scheduler_ = nullptr;
  bool keeps_stacks_ = false;
  bool is_partial_ = false;
  std::vector<const EventType*> types_;
  std::vector<SpanHandler> listeners_;
  std::map<uint32_t, Device> devices_;
  Requests queued_, issued_, bios_;
  Unpaired unpaired_;
  std::map<Tid, Time> exits_;  // task exits since the last find_orphans()
  std::set<Time> orphans_;     // start times of requests that were open when their task exited
};

}  // namespace kreel::analyzer
