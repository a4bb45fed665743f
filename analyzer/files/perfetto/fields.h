// The field numbers and enumerators of Perfetto's schema (protos/perfetto/trace/) that kreel writes.
#pragma once

#include <cstdint>

namespace kreel::analyzer::perfetto {

namespace trace {
inline constexpr uint32_t kPacket = 1;
}
namespace trace_packet {
inline constexpr uint32_t kFtraceEvents = 1, kProcessTree = 2, kClockSnapshot = 6, kTimestamp = 8,
                          kSequenceId = 10, kTrackEvent = 11, kInternedData = 12, kSequenceFlags = 13,
                          kSystemInfo = 45, kTrackDescriptor = 60, kPerfSample = 66, kFirstOnSequence = 87;
inline constexpr uint32_t kStateCleared = 1, kNeedsState = 2;
}  // namespace trace_packet
namespace clock_snapshot {
inline constexpr uint32_t kClocks = 1, kClockId = 1, kTimestamp = 2;
inline constexpr uint32_t kRealtime = 1, kMonotonic = 3, kBoottime = 6;
}  // namespace clock_snapshot
namespace system_info {
inline constexpr uint32_t kUtsname = 1, kSysname = 1, kRelease = 3, kMachine = 4;
}
namespace process_tree {
inline constexpr uint32_t kProcesses = 1, kPid = 1, kCommandLine = 3;
inline constexpr uint32_t kThreads = 2, kTid = 1, kName = 2, kTgid = 3;
}  // namespace process_tree

namespace ftrace_bundle {
inline constexpr uint32_t kCpu = 1, kEvent = 2, kLostEvents = 3, kCompactSched = 4;
}
namespace compact_sched {
inline constexpr uint32_t kInternTable = 5, kWakingTimestamp = 7, kWakingPid = 8, kWakingTargetCpu = 9,
                          kWakingPrio = 10, kWakingCommIndex = 11, kWakingCommonFlags = 12;
}
namespace ftrace_event {
inline constexpr uint32_t kTimestamp = 1, kPid = 2, kSchedSwitch = 4, kCommonFlags = 5, kSchedWaking = 20;
}
namespace sched_switch {
inline constexpr uint32_t kPrevComm = 1, kPrevPid = 2, kPrevPrio = 3, kPrevState = 4, kNextComm = 5,
                          kNextPid = 6, kNextPrio = 7;
}
namespace sched_waking {
inline constexpr uint32_t kComm = 1, kPid = 2, kSuccess = 4, kTargetCpu = 5;
}

namespace track_descriptor {
inline constexpr uint32_t kUuid = 1, kName = 2, kThread = 4, kParentUuid = 5, kCounter = 8;
inline constexpr uint32_t kThreadPid = 1, kThreadTid = 2;
inline constexpr uint32_t kCounterUnit = 3, kNanoseconds = 1, kCount = 2, kBytes = 3;
}  // namespace track_descriptor
namespace track_event {
inline constexpr uint32_t kAnnotations = 4, kType = 9, kNameIid = 10, kTrackUuid = 11, kName = 23,
                          kCounterValue = 30, kCallstackIid = 56;
inline constexpr uint32_t kSliceBegin = 1, kSliceEnd = 2, kInstant = 3, kCounter = 4;
}  // namespace track_event
namespace debug_annotation {
inline constexpr uint32_t kNameIid = 1, kUint = 3, kInt = 4, kString = 6, kPointer = 7;
}

namespace perf_sample {
inline constexpr uint32_t kCpu = 1, kPid = 2, kTid = 3, kCallstackIid = 4, kCpuMode = 5;
inline constexpr uint32_t kKernelMode = 1, kUserMode = 2;
}  // namespace perf_sample
namespace interned {
inline constexpr uint32_t kEventNames = 2, kAnnotationNames = 3, kFunctionNames = 5, kFrames = 6,
                          kCallstacks = 7, kBuildIds = 16, kMappingPaths = 17, kMappings = 19;
inline constexpr uint32_t kIid = 1, kText = 2;
inline constexpr uint32_t kBuildId = 2, kPathIds = 7;                   // Mapping
inline constexpr uint32_t kFunctionName = 2, kMapping = 3, kRelPc = 4;  // Frame
inline constexpr uint32_t kFrameIds = 2;                                // Callstack
}  // namespace interned

}  // namespace kreel::analyzer::perfetto
