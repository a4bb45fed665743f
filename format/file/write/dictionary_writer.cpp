#include "format/file/write/dictionary_writer.h"

#include <xxhash.h>

#include <utility>

#include "format/base/limits.h"

namespace kreel {
namespace {

// Estimated bytes per entry. Just after a hash table has grown, it has over two slots for each entry.
template <typename Table>
constexpr size_t kEntryMemory = (sizeof(typename Table::value_type) + 1) * 5 / 2;

}  // namespace

template <typename Map, typename Key>
std::pair<uint32_t, bool> DictionaryWriter::number(Map& map, const Key& key, size_t text_bytes) {
  const auto [entry, is_new] = map.try_emplace(key, static_cast<uint32_t>(map.size() + 1));
  if (is_new) {
    memory_ += kEntryMemory<Map> + text_bytes;
    has_fresh_ = true;
  }
  return {entry->second, is_new};
}

uint32_t DictionaryWriter::find(const Task& task) {
  Definitions::TaskEntry entry{task, intern(task.cgroup)};
  entry.task.cgroup = nullptr;
  const auto [id, is_new] = number(tasks_, std::pair(entry.task, entry.cgroup));
  if (is_new) fresh_.tasks.push_back(entry);
  last_task_ = task;
  last_cgroup_ = key_of(task.cgroup);
  last_task_number_ = id;
  return id;
}

uint32_t DictionaryWriter::intern(const Cgroup* cgroup) {
  if (cgroup == nullptr) return 0;
  const auto [id, is_new] = number(cgroups_, cgroup->key(), cgroup->memory());
  if (is_new) fresh_.cgroups.push_back(*cgroup);
  return id;
}

uint32_t DictionaryWriter::intern(const Module& module) {
  const auto [id, is_new] =
      number(modules_, std::pair(module.key, module.name), 2 * module.name.size() + module.build_id.size());
  if (is_new) fresh_.modules.push_back(module);
  return id;
}

uint32_t DictionaryWriter::intern(const Mapping* mapping) {
  if (mapping == nullptr) return 0;
  const uint32_t module = intern(*mapping->module);
  const auto [id, is_new] =
      number(mappings_, std::tuple(mapping->start, mapping->end, mapping->offset, module));
  if (is_new) fresh_.mappings.push_back({mapping->start, mapping->end, mapping->offset, module});
  return id;
}

uint32_t DictionaryWriter::intern(const Location& location) {
  const uint32_t mapping = intern(location.mapping);
  const auto [id, is_new] = number(locations_, std::tuple(location.address, mapping, location.kind));
  if (is_new) {
    fresh_.locations.push_back({location.address, mapping, location.kind});
    if (mapping != 0) store_symbol(*location.mapping->module, location.symbol_offset());
  }
  return id;
}

StackRef DictionaryWriter::push(StackRef caller, const Location& location) {
  const uint32_t place = intern(location);
  const auto [id, is_new] = number(stacks_, std::pair(caller, place));
  if (is_new) fresh_.stacks.push_back({place, caller == StackRef::none ? 0 : id - raw(caller)});
  return StackRef{id};
}

StackRef DictionaryWriter::intern(std::span<const Location> innermost_first) {
  StackRef stack = StackRef::none;
  for (size_t i = std::min(innermost_first.size(), limits::kStackDepth); i-- > 0;) {
    stack = push(stack, innermost_first[i]);
  }
  return stack;
}

StackRef DictionaryWriter::intern(const CallChain& chain) {
  const bool is_truncated =
      chain.is_truncated || chain.kernel.size() + chain.user.size() > limits::kStackDepth;
  const size_t most = limits::kStackDepth - (is_truncated ? 1 : 0);
  const auto kernel = chain.kernel.first(std::min(chain.kernel.size(), most));
  const auto user = chain.user.first(std::min(chain.user.size(), most - kernel.size()));
  if (kernel.empty() && user.empty()) return StackRef::none;

  XXH128_hash_t hash = XXH3_128bits_withSeed(kernel.data(), kernel.size_bytes(), is_truncated ? 1 : 0);
  if (!user.empty()) {
    const uint64_t version = chain.space != nullptr ? chain.space->version + 1 : 0;
    const std::array parts{hash, XXH3_128bits(user.data(), user.size_bytes()), XXH128_hash_t{version, 0}};
    hash = XXH3_128bits(parts.data(), sizeof parts);
  }
  const auto [known, is_new] = chains_.try_emplace(std::pair(hash.low64, hash.high64), StackRef::none);
  if (!is_new) return known->second;
  memory_ += kEntryMemory<decltype(chains_)>;

  StackRef stack = is_truncated ? push(StackRef::none, Location::truncation()) : StackRef::none;
  for (size_t i = user.size(); i-- > 0;) {
    const Mapping* mapping = chain.space != nullptr ? chain.space->find(user[i]) : nullptr;
    stack = push(stack, {user[i], mapping, i == 0 ? LocationKind::user : LocationKind::user_return});
  }
  for (size_t i = kernel.size(); i-- > 0;) {
    const Mapping* mapping = source_ != nullptr ? source_->kernel_mapping(kernel[i]) : nullptr;
    stack = push(stack, {kernel[i], mapping, LocationKind::kernel});
  }
  return known->second = stack;
}

void DictionaryWriter::describe(Pointee pointee, uint64_t address) {
  if (source_ == nullptr || !described_.emplace(address, pointee).second) return;
  memory_ += kEntryMemory<decltype(described_)>;
  if (pointee == Pointee::symbol) {
    if (const Mapping* mapping = source_->kernel_mapping(address)) {
      intern(mapping);
      store_symbol(*mapping->module, mapping->offset_of(address));
    }
  } else if (const auto text = source_->kernel_string(address)) {
    fresh_.kernel_strings.push_back({address, std::string(*text)});
    memory_ += text->size();
    has_fresh_ = true;
  }
}

void DictionaryWriter::store_symbol(const Module& module, uint64_t offset) {
  const Symbol* symbol = source_ != nullptr ? source_->symbol(module, offset) : nullptr;
  if (symbol == nullptr) return;
  store_symbol(fresh_, module, *symbol);
  has_fresh_ = has_fresh_ || !fresh_.symbols.empty();
}

void DictionaryWriter::store_symbol(Definitions& into, const Module& module, const Symbol& symbol) {
  const uint64_t detail_key = symbol.name.empty() ? 0 : symbol.source.empty() ? 1 : 2 + symbol.place;
  if (!symbols_.emplace(module.key, symbol.start, symbol.size, detail_key).second) return;
  memory_ += kEntryMemory<decltype(symbols_)> + memory_of(symbol);
  into.symbols.push_back({module.key, symbol});
}

void DictionaryWriter::add_late_symbol(const Module& module, const Symbol& symbol) {
  store_symbol(late_, module, symbol);
}

Bytes DictionaryWriter::take_definitions() {
  memory_when_taken_ = memory_;
  if (!std::exchange(has_fresh_, false)) return {};
  return encode_definitions(std::exchange(fresh_, {.ordinal = fresh_.ordinal + 1}));
}

Bytes DictionaryWriter::take_late_symbols() {
  return late_.symbols.empty() ? Bytes{} : encode_definitions(std::exchange(late_, {}));
}

}  // namespace kreel
