#include "format/file/frames/chunk_table.h"

#include "format/file/frames/summary_table.h"
#include "schemas/chunk_generated.h"

namespace kreel {

Bytes encode_chunk_table(const ChunkTable& chunk) {
  flatbuffers::FlatBufferBuilder builder;
  std::vector<fb::Column> columns;
  for (const auto& [coding, size, stored_size] : chunk.columns) {
    columns.emplace_back(size, stored_size, coding.key, static_cast<fb::Predictor>(coding.predictor),
                         coding.dictionary);
  }
  return finish_table(
      builder,
      fb::CreateChunk(builder, chunk.definitions, build_summary(builder, chunk.summary), chunk.string_count,
                      builder.CreateVectorOfStructs(columns), builder.CreateVector(chunk.small_columns)));
}

ChunkTable decode_chunk_table(ByteSpan table, size_t type_count) {
  TableReader reader(table);
  const auto& stored = reader.root<fb::Chunk>();
  ChunkTable chunk{.definitions = stored.definitions(),
                   .summary = read_summary(reader, stored.summary(), type_count),
                   .string_count = stored.string_count()};
  for (const fb::Column* column : reader.list(stored.columns())) {
    const Coding coding{checked_enum(column->predictor(), Predictor::typical), column->dictionary(),
                        column->key()};
    chunk.columns.push_back({coding, column->size(), column->stored_size()});
  }
  if (const auto* bytes = stored.small_columns())
    chunk.small_columns.assign(bytes->data(), bytes->data() + bytes->size());
  return chunk;
}

}  // namespace kreel
