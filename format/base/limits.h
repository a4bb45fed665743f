// Bounds on what a trace may hold, set well above real use. The writer keeps within them and the reader
// refuses what does not, so that a stranger's file cannot exhaust memory. docs/reference/format.md lists
// them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kreel::limits {

inline constexpr uint32_t kCpus = 16384;
inline constexpr size_t kEventTypes = 16384;
inline constexpr uint32_t kSlotsPerType = 1024;
inline constexpr size_t kStackDepth = 4096;
// Source frames at one address, and the bytes of a function's name that the recorder keeps.
inline constexpr size_t kInlineDepth = 128;
inline constexpr size_t kSymbolNameBytes = 4096;

// A frame's payload, and any one thing decompressed from it.
inline constexpr size_t kFrameBytes = size_t{64} << 20;
inline constexpr size_t kChunkEvents = size_t{1} << 20;
inline constexpr size_t kChunkValues = size_t{8} << 20;

inline constexpr size_t kSegmentFrames = size_t{1} << 18;
// Entries in each of a segment's dictionaries, and its definitions before compression.
inline constexpr size_t kDictionaryEntries = size_t{4} << 20;
inline constexpr size_t kSegmentDefinitionBytes = size_t{256} << 20;

// Symbols that a reader keeps. Further ones are left out, and their addresses go unnamed.
inline constexpr size_t kSymbolBytes = size_t{512} << 20;

// Decoded events that a time merge holds. Past this it lets the oldest go, and counts what follows as late.
inline constexpr size_t kMergeBytes = size_t{512} << 20;

}  // namespace kreel::limits
