#include "analyzer/files/redact/redact.h"

#include <algorithm>
#include <deque>

#include "analyzer/files/redact/redacted_info.h"
#include "analyzer/models/heap/memory_events.h"
#include "analyzer/replay/history.h"
#include "format/model/bulk_free.h"
#include "format/system/bpf/map_note.h"

namespace kreel::analyzer {
namespace {

constexpr uint64_t kPageSize = AddressCipher::kPageSize;

class Redact final : public Rewrite, private SymbolSource {
 public:
  explicit Redact(RedactOptions options) : options_(options) {}

  void start(CopyPlan& plan) override {
    disguise_.emplace(plan.info.architecture);
    for (const EventType& type : plan.info.types)
      roles_.push_back(field_roles(type, disguise_->addresses().pointer_size()));
    std::ranges::transform(plan.info.types, std::back_inserter(is_dropped_), is_map_note);
    std::ranges::transform(plan.info.types, std::back_inserter(bulk_frees_), BulkFree::of);
    rcu_frees_.resize(roles_.size());
    for (const FreeEvent& free : find_memory_events(plan.info, {}, {}).frees) {
      if (free.rcu_head != nullptr)
        rcu_frees_[raw(free.type->id)] = {free.rcu_head->slot, free.address->slot};
    }
    redact_info(plan.info, *disguise_, options_.strip_symbols);
    plan.info.settings.set(history::kRedacted, "1");
  }

  void on_event(const Event& event) override {
    if (is_dropped_[raw(event.type->id)]) return;
    Task task = *event.task;
    task.comm = disguise_->task_name(task.comm);
    if (task.cgroup != nullptr) task.cgroup = &hide_cgroup(*task.cgroup);
    original_ = &event;
    Event hidden = event;
    hidden.task = &task;
    hidden.record = redact_record(event);
    hidden.symbols = this;
    Rewrite::on_event(hidden);
  }

  void change_stack(std::vector<Location>& frames) override {
    pages_.clear();
    for (Location& frame : frames) {
      if (frame.mapping != nullptr)
        frame.mapping = &pages_.emplace_back(hidden_page(*frame.mapping, frame.address));
      frame.address = disguise_->addresses().hide(frame.address);
    }
  }

  const Symbol* symbol(const Module& module, uint64_t offset) override {
    const auto found = modules_.find(module.key);
    if (found == modules_.end() || is_stripped(module)) return nullptr;
    const HiddenModule& known = found->second;
    const Symbol* symbol = Rewrite::symbol(*known.original, offset - known.shift);
    if (symbol == nullptr) return nullptr;
    symbol_ = *symbol;
    symbol_.start += known.shift;
    if (module.kind == ModuleKind::jit)
      symbol_ = {symbol_.start, symbol_.size, disguise_->jit_name(symbol_.name)};
    // A nameless symbol may cover all offsets, and its start would then reveal the shift.
    if (symbol_.name.empty()) symbol_ = {.start = offset, .size = 1};
    return &symbol_;
  }

 private:
  struct HiddenModule {
    std::shared_ptr<const Module> original;
    std::shared_ptr<const Module> hidden;
    uint64_t shift = 0;  // added to offsets
  };

  struct RcuSlots {
    uint32_t head = 0;
    uint32_t offset = 0;
  };

  Record redact_record(const Event& event) {
    const EventType& type = *event.type;
    values_.resize(type.slot_count);
    texts_.resize(std::max(texts_.size(), type.fields.size()));
    views_.resize(texts_.size());
    for (size_t i = 0; i < type.fields.size(); ++i) {
      const Field& field = type.fields[i];
      const FieldRole role = roles_[raw(type.id)][i];
      if (field.holds_text()) {
        views_[i] = texts_[i] = disguise_->text(role, event.record.text(field));
        values_[field.slot] = i;
        continue;
      }
      for (uint32_t element = 0; element < field.slot_count; ++element)
        values_[field.slot + element] = disguise_->number(field, role, event.record.element(field, element));
    }
    if (const auto& slots = rcu_frees_[raw(type.id)]) keep_head_in_object(*slots, event.record);
    if (const auto& bulk = bulk_frees_[raw(type.id)]) bulk->clear_past_end(values_.data());
    return {values_.data(), views_.data()};
  }

  // Older kernels give kfree_rcu's object as a head and its offset, and the two can lie in different pages.
  void keep_head_in_object(RcuSlots slots, const Record& record) {
    const uint64_t head = record.values[slots.head], offset = record.values[slots.offset];
    if (offset < kPageSize && head > offset)
      values_[slots.head] = disguise_->addresses().hide(head - offset) + offset;
  }

  const Cgroup& hide_cgroup(const Cgroup& original) {
    const auto known = cgroups_.find(original.key());
    return (known != cgroups_.end() ? known
                                    : cgroups_.emplace(original.key(), disguise_->cgroup(original)).first)
        ->second;
  }

  bool is_stripped(const Module& module) const {
    return options_.strip_symbols && module.kind >= ModuleKind::bpf && module.kind != ModuleKind::vdso;
  }

  const HiddenModule& hide_module(const Mapping& mapping) {
    // A module key is an unsalted hash, so someone could test guesses of a path or load address against it.
    const ModuleKey key{disguise_->secret().hash(raw(mapping.module->key), 0)};
    const auto [entry, is_new] = modules_.try_emplace(key);
    if (!is_new) return entry->second;

    const Module& original = *mapping.module;
    Module hidden{.key = key, .kind = original.kind, .name = original.name};
    if (!original.in_kernel())
      hidden.name = original.kind == ModuleKind::vdso ? "[vdso]" : disguise_->path(original.name);
    if (!is_stripped(original)) hidden.build_id = original.build_id;
    // Code with no file may use its addresses as offsets. Shift those to a fixed base, to hide them.
    constexpr uint64_t kLargestFile = uint64_t{1} << 32, kFixedPlace = uint64_t{1} << 48;
    const bool offsets_are_addresses = mapping.offset == mapping.start || mapping.offset >= kLargestFile;
    const uint64_t shift = offsets_are_addresses && mapping.offset != 0 ? kFixedPlace - mapping.offset : 0;
    return entry->second = {mapping.module, std::make_shared<const Module>(std::move(hidden)), shift};
  }

  // Pages are shuffled, so each one that is used becomes a mapping of its own.
  Mapping hidden_page(const Mapping& mapping, uint64_t address) {
    const HiddenModule& module = hide_module(mapping);
    const uint64_t page = address - address % kPageSize;
    const uint64_t first = std::max(page, std::min(mapping.start, address));
    const uint64_t last = std::min(page + kPageSize - 1, std::max(mapping.end - 1, address));
    const uint64_t start = disguise_->addresses().hide(first);
    return {start, start + (last - first) + 1, mapping.offset_of(first) + module.shift, module.hidden};
  }

  // Maps a redacted address in the current event back to the original, for the writer's symbol lookups.
  std::optional<uint64_t> original_of(uint64_t hidden, Pointee pointee) const {
    for (const Field& field : original_->type->fields) {
      if (field.pointee == pointee && !field.holds_text() && values_[field.slot] == hidden)
        return original_->record.integer(field);
    }
    return std::nullopt;
  }

  const Mapping* kernel_mapping(uint64_t address) override {
    const auto original = original_of(address, Pointee::symbol);
    const Mapping* mapping = original ? original_->symbols->kernel_mapping(*original) : nullptr;
    return mapping != nullptr ? &(page_ = hidden_page(*mapping, *original)) : nullptr;
  }

  std::optional<std::string_view> kernel_string(uint64_t address) override {
    const auto original = original_of(address, Pointee::string);
    return original ? original_->symbols->kernel_string(*original) : std::nullopt;
  }

  RedactOptions options_;
  std::optional<Disguise> disguise_;
  std::vector<std::vector<FieldRole>> roles_;        // by TypeId
  std::vector<std::optional<RcuSlots>> rcu_frees_;   // likewise
  std::vector<std::optional<BulkFree>> bulk_frees_;  // likewise
  std::vector<bool> is_dropped_;                     // likewise; BPF maps, whose meaning is unknown
  std::map<ModuleKey, HiddenModule> modules_;        // by the hidden key
  std::map<uint64_t, Cgroup> cgroups_;               // by the original key

  const Event* original_ = nullptr;
  std::vector<uint64_t> values_;
  std::vector<std::string> texts_;
  std::vector<std::string_view> views_;
  std::deque<Mapping> pages_;
  Mapping page_;
  Symbol symbol_;
};

}  // namespace

std::unique_ptr<Rewrite> make_redact_stage(RedactOptions options) {
  return std::make_unique<Redact>(options);
}

}  // namespace kreel::analyzer
