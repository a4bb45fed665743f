// Limits on what a trace may hold, set well above real use. The writer stays within them and the reader
// enforces them, so an untrusted file cannot exhaust memory. docs/reference/format.md lists them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kreel::limits {

inline constexpr uint32_t kCpus = 16384;
inline constexpr size_t kEventTypes = 16384;
inline constexpr uint32_t kSlotsPerType = 1024;
inline constexpr size_t kStackDepth = 4096;
// The number of source frames at one address, and the length to which the recorder cuts a function's name.
inline constexpr size_t kInlineDepth = 128;
inline constexpr size_t kSymbolNameBytes = 4096;

// The size of a frame's payload, and of each table or column that is decompressed from it.
inline constexpr size_t kFrameBytes = size_t{64} << 20;
inline constexpr size_t kChunkEvents = size_t{1} << 20;
inline constexpr size_t kChunkValues = size_t{8} << 20;

inline constexpr size_t kFrameCgroups = size_t{1} << 18;

inline constexpr size_t kSegmentFrames = size_t{1} << 18;
// The number of entries in each dictionary of a segment, and the size of its uncompressed definitions.
inline constexpr size_t kDictionaryEntries = size_t{4} << 20;
inline constexpr size_t kSegmentDefinitionBytes = size_t{256} << 20;

// Memory for a reader's symbols. Further symbols are ignored, so their addresses get no names.
inline constexpr size_t kSymbolBytes = size_t{512} << 20;

// Memory for a reader's cgroups. Tasks in further ones have no cgroup.
inline constexpr size_t kCgroupBytes = size_t{128} << 20;

// Memory for the events in a TimeMerge. Above this it delivers events early, possibly out of order.
inline constexpr size_t kMergeBytes = size_t{512} << 20;

}  // namespace kreel::limits
