#include "analyzer/query/arrow/arrow_stream.h"

#include <cerrno>
#include <deque>

#include "format/base/printable.h"

namespace kreel::analyzer {
namespace {

// What a schema or an array owns. A reader may move a child out and release it by itself, so each has its
// own.
template <typename Node>
struct Owned {
  std::string name;
  std::optional<BatchColumn> column;
  std::shared_ptr<const BatchStrings> strings;
  Node dictionary;
  std::vector<const void*> buffers{nullptr};
  std::deque<Node> children;
  std::vector<Node*> pointers;

  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (dictionary.release != nullptr) dictionary.release(&dictionary);
    for (Node& child : children) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  void add(Node child) { pointers.push_back(&children.emplace_back(child)); }
};

template <typename Node>
Node with_owner(Node node, std::unique_ptr<Owned<Node>> owned) {
  node.n_children = std::ssize(owned->pointers);
  node.children = owned->pointers.data();
  node.dictionary = owned->dictionary.release != nullptr ? &owned->dictionary : nullptr;
  node.private_data = owned.release();
  node.release = [](Node* self) {
    delete static_cast<Owned<Node>*>(self->private_data);
    self->release = nullptr;
  };
  return node;
}

ArrowSchema schema_of(std::span<const BatchField> fields) {
  // By CellKind: int64, uint64, float64, UTF-8 and binary.
  constexpr std::array kFormats{"n", "l", "L", "L", "g", "u", "u", "z"};
  auto whole = std::make_unique<Owned<ArrowSchema>>();
  for (const BatchField& field : fields) {
    auto owned = std::make_unique<Owned<ArrowSchema>>();
    owned->name = field.name;
    if (field.has_dictionary)
      owned->dictionary = with_owner({.format = "u", .name = ""}, std::make_unique<Owned<ArrowSchema>>());
    const ArrowSchema schema{.format = field.has_dictionary ? "i" : kFormats[raw(field.kind)],
                             .name = owned->name.c_str(),
                             .flags = kArrowNullable};
    whole->add(with_owner(schema, std::move(owned)));
  }
  return with_owner({.format = "+s", .name = ""}, std::move(whole));
}

ArrowArray dictionary_of(const std::shared_ptr<const BatchStrings>& strings) {
  auto owned = std::make_unique<Owned<ArrowArray>>();
  owned->strings = strings;
  owned->buffers = {nullptr, strings->offsets.data(), strings->bytes.data()};
  const ArrowArray array{
      .length = static_cast<int64_t>(strings->size()), .n_buffers = 3, .buffers = owned->buffers.data()};
  return with_owner(array, std::move(owned));
}

ArrowArray array_of(ColumnBatch batch) {
  const auto node = [&](Owned<ArrowArray>& owned, size_t nulls) {
    return ArrowArray{.length = static_cast<int64_t>(batch.rows),
                      .null_count = static_cast<int64_t>(nulls),
                      .n_buffers = std::ssize(owned.buffers),
                      .buffers = owned.buffers.data()};
  };
  auto whole = std::make_unique<Owned<ArrowArray>>();
  for (BatchColumn& column : batch.columns) {
    auto owned = std::make_unique<Owned<ArrowArray>>();
    const BatchColumn& kept = owned->column.emplace(std::move(column));
    owned->buffers = kept.buffers();
    if (const auto strings = kept.dictionary()) owned->dictionary = dictionary_of(strings);
    const ArrowArray array = node(*owned, batch.rows - kept.values());
    whole->add(with_owner(array, std::move(owned)));
  }
  const ArrowArray array = node(*whole, 0);
  return with_owner(array, std::move(whole));
}

struct StreamState {
  std::shared_ptr<BatchScan> scan;
  std::string error;
};

StreamState& state_of(ArrowArrayStream* stream) { return *static_cast<StreamState*>(stream->private_data); }

// No exception may pass through the reader's C code.
int attempt(ArrowArrayStream* stream, const std::function<void(BatchScan&)>& work) try {
  work(*state_of(stream).scan);
  return 0;
} catch (const std::exception& error) {
  state_of(stream).error = printable_lines(error.what());
  return EIO;
}

}  // namespace

ArrowArrayStream make_arrow_stream(std::shared_ptr<BatchScan> scan) {
  ArrowArrayStream stream{.private_data = new StreamState{std::move(scan)}};
  stream.get_schema = [](ArrowArrayStream* self, ArrowSchema* out) {
    return attempt(self, [out](BatchScan& source) { *out = schema_of(source.fields()); });
  };
  stream.get_next = [](ArrowArrayStream* self, ArrowArray* out) {
    return attempt(self, [out](BatchScan& source) {
      std::optional<ColumnBatch> batch = source.next();
      *out = batch ? array_of(std::move(*batch)) : ArrowArray{};
    });
  };
  stream.get_last_error = [](ArrowArrayStream* self) { return state_of(self).error.c_str(); };
  stream.release = [](ArrowArrayStream* self) {
    const std::unique_ptr<StreamState> state(&state_of(self));
    state->scan->stop();
    self->release = nullptr;
  };
  return stream;
}

}  // namespace kreel::analyzer
