// Converts ChunkSummary to and from its table, which chunks and the index share. For .cpp files only.
#pragma once

#include "format/file/frames/flat_table.h"
#include "format/model/chunk_summary.h"
#include "schemas/summary_generated.h"

namespace kreel {

flatbuffers::Offset<fb::Summary> build_summary(flatbuffers::FlatBufferBuilder& builder,
                                               const ChunkSummary& summary);

// Checks that the counts agree and keep to the limits. `stored` may be null. Throws FormatError.
ChunkSummary read_summary(TableReader& reader, const fb::Summary* stored, size_t type_count);

}  // namespace kreel
