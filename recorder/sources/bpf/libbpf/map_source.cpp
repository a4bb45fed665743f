#include "recorder/sources/bpf/libbpf/map_source.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <fmt/core.h>

#include <algorithm>

#include "format/base/contains.h"
#include "format/base/error.h"
#include "format/base/strings.h"
#include "recorder/log/messages.h"

namespace kreel::recorder {
namespace {

constexpr std::string_view kVariable = "variable";

size_t stride_of(const MapSource& source) {
  return source.cpus > 0 ? (source.value_size + 7) / 8 * 8 : source.value_size;
}

size_t values_size_of(const MapSource& source) {
  return stride_of(source) * std::max<size_t>(source.cpus, 1);
}

// A batch must have room for all entries of one hash bucket.
uint32_t batch_entries_of(const MapSource& source) {
  constexpr size_t kBatchBytes = 64 << 10, kLeast = 16;
  if (source.is_array) return 1;
  return static_cast<uint32_t>(std::max(kBatchBytes / (source.key_size + values_size_of(source)), kLeast));
}

class MapReader {
 public:
  MapReader(const MapSource& source, Bytes& data, size_t most_bytes)
      : source_(source),
        data_(data),
        most_bytes_(most_bytes),
        keys_(batch_entries_of(source) * source.key_size),
        values_(batch_entries_of(source) * values_size_of(source)) {}

  // These return whether the whole map was read.
  bool read_array() {
    for (uint32_t index = 0; index < source_.max_entries; ++index) {
      if (bpf_map_lookup_elem(source_.descriptor, &index, values_.data()) < 0) return false;
      if (!add(bytes_of(index), values_)) return false;
    }
    return true;
  }

  // Reads in batches: iterating by key would start over whenever the program deleted the current key.
  bool read_hash() {
    const size_t values_size = values_size_of(source_);
    uint32_t bucket = 0;
    for (uint32_t* from = nullptr;; from = &bucket) {
      uint32_t count = batch_entries_of(source_);
      const int result = bpf_map_lookup_batch(source_.descriptor, from, &bucket, keys_.data(), values_.data(),
                                              &count, nullptr);
      if (result < 0 && result != -ENOENT) return false;
      for (size_t i = 0; i < count; ++i) {
        if (!add(ByteSpan(keys_).subspan(i * source_.key_size), ByteSpan(values_).subspan(i * values_size)))
          return false;
      }
      if (result == -ENOENT) return true;
    }
  }

 private:
  // Adds a key's values for all CPUs or for none, so that their sum is never partial.
  bool add(ByteSpan key, ByteSpan values) {
    const size_t before = data_.size();
    const auto add_entry = [&](size_t cpu) {
      source_.key.append_cells(data_, key);
      source_.value.append_cells(data_, values.subspan(source_.value_offset + cpu * stride_of(source_)));
      if (source_.cpus > 0) append_cell(data_, uint64_t{cpu});
    };
    for (size_t cpu = 0; cpu < source_.cpus && data_.size() <= most_bytes_; ++cpu) {
      const ByteSpan value = values.subspan(cpu * stride_of(source_), source_.value_size);
      if (std::ranges::any_of(value, [](uint8_t byte) { return byte != 0; })) add_entry(cpu);
    }
    if (data_.size() == before) add_entry(0);
    if (data_.size() <= most_bytes_) return true;
    data_.resize(before);
    return false;
  }

  const MapSource& source_;
  Bytes& data_;
  size_t most_bytes_;
  Bytes keys_, values_;
};

MapSource describe(const bpf_map* map, const btf* types) {
  const bpf_map_type type = bpf_map__type(map);
  const char* kind = libbpf_bpf_map_type_str(type);
  MapSource source{.name = bpf_map__name(map),
                   .kind = kind != nullptr ? kind : "unknown",
                   .descriptor = bpf_map__fd(map),
                   .is_array = is_one_of(type, {BPF_MAP_TYPE_ARRAY, BPF_MAP_TYPE_PERCPU_ARRAY}),
                   .max_entries = bpf_map__max_entries(map),
                   .key_size = bpf_map__key_size(map),
                   .value_size = bpf_map__value_size(map)};
  if (is_one_of(type, {BPF_MAP_TYPE_PERCPU_ARRAY, BPF_MAP_TYPE_PERCPU_HASH, BPF_MAP_TYPE_LRU_PERCPU_HASH})) {
    const int cpus = libbpf_num_possible_cpus();
    if (cpus < 0) throw SystemError("cannot count the possible CPUs", -cpus);
    source.cpus = static_cast<size_t>(cpus);
  }
  const uint32_t key_type = bpf_map__btf_key_type_id(map);
  source.key = source.is_array && key_type == 0 ? BtfDecoder::for_index()
                                                : BtfDecoder(types, key_type, source.key_size);
  source.value = BtfDecoder(types, bpf_map__btf_value_type_id(map), source.value_size);
  return source;
}

// libbpf names such a map after the object and the section: "flow.bss".
std::string_view section_of(const bpf_map* map) {
  const std::string_view name = bpf_map__name(map);
  return name.substr(std::min(name.find('.'), name.size()));
}

void add_variables(const bpf_map* map, const btf* types, std::vector<MapSource>& sources) {
  MapSource source = describe(map, nullptr);
  const std::string_view name = section_of(map);
  source.name = name;
  source.kind = kVariable;
  source.key = {};
  const bool is_constant = name.starts_with(".rodata");
  const btf_type* section =
      types != nullptr ? btf__type_by_id(types, bpf_map__btf_value_type_id(map)) : nullptr;
  if (section == nullptr || !btf_is_datasec(section)) {
    if (!is_constant) sources.push_back(source);
    return;
  }
  for (const btf_var_secinfo& place : std::span(btf_var_secinfos(section), btf_vlen(section))) {
    const btf_type* variable = btf__type_by_id(types, place.type);
    source.name = btf__name_by_offset(types, variable->name_off);
    // "function.name" is a constant inside a function, such as the format of a bpf_printk.
    if (is_constant && source.name.find('.') != std::string::npos) continue;
    if (place.size == 0 || size_t{place.offset} + place.size > source.value_size) continue;
    source.value_offset = place.offset;
    source.value = BtfDecoder(types, variable->type, place.size);
    sources.push_back(source);
  }
}

}  // namespace

size_t MapSource::buffer_bytes() const {
  return batch_entries_of(*this) * (key_size + values_size_of(*this));
}

MapNote MapSource::read(size_t most_bytes) const {
  MapNote note{.name = name, .kind = kind};
  append_layout(note.data, {key.fields(), value.fields(), cpus > 0});
  MapReader reader(*this, note.data, most_bytes);
  note.is_cut_short = !(is_array ? reader.read_array() : reader.read_hash());
  return note;
}

std::vector<MapSource> find_map_sources(const BpfObject& object) {
  const btf* types = bpf_object__btf(object.get());
  std::vector<MapSource> sources;
  std::vector<std::string> unread;
  for (const bpf_map* map = nullptr; (map = bpf_object__next_map(object.get(), map)) != nullptr;) {
    if (bpf_map__is_internal(map)) {
      const bool is_own = section_of(map) != ".kconfig";
      if (is_own && bpf_map__type(map) == BPF_MAP_TYPE_ARRAY) add_variables(map, types, sources);
      continue;
    }
    MapSource source = describe(map, types);
    const bool is_hash = is_one_of(bpf_map__type(map), {BPF_MAP_TYPE_HASH, BPF_MAP_TYPE_PERCPU_HASH,
                                                        BPF_MAP_TYPE_LRU_HASH, BPF_MAP_TYPE_LRU_PERCPU_HASH});
    if ((!source.is_array && !is_hash) || (bpf_map__map_flags(map) & BPF_F_WRONLY) != 0) {
      unread.push_back(fmt::format("{} ({})", source.name, source.kind));
    } else {
      sources.push_back(std::move(source));
    }
  }
  if (!unread.empty()) {
    warn(fmt::format(
        "only readable hashes, arrays and variables are stored, so the trace will lack these of {}: {}",
        object.path(), join(unread, ", ")));
  }
  return sources;
}

}  // namespace kreel::recorder
