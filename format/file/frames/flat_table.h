// Builds FlatBuffers, and safely reads untrusted ones. For .cpp files only, as it includes FlatBuffers.
#pragma once

#include <flatbuffers/flatbuffers.h>

#include <string>

#include "format/base/bytes.h"
#include "format/base/error.h"
#include "format/base/ids.h"
#include "format/base/limits.h"
#include "format/base/past_limit.h"
#include "format/base/time.h"

namespace kreel {

// Wraps a FlatBuffers vector that may be null, for use in a range-for.
template <typename T>
class OptionalList {
 public:
  explicit OptionalList(const flatbuffers::Vector<T>* list) : list_(list) {}
  using Iterator = typename flatbuffers::Vector<T>::const_iterator;

  Iterator begin() const { return list_ != nullptr ? list_->begin() : Iterator(); }
  Iterator end() const { return list_ != nullptr ? list_->end() : Iterator(); }
  uint32_t size() const { return list_ != nullptr ? list_->size() : 0; }
  auto operator[](uint32_t index) const { return list_->Get(index); }

 private:
  const flatbuffers::Vector<T>* list_;
};

// Many tables in a FlatBuffer can point at the same long string or list, so a small buffer could expand
// hugely when copied. This class counts the bytes read, and throws once they exceed the buffer's size.
class TableReader {
 public:
  explicit TableReader(ByteSpan bytes) : bytes_(bytes), allowance_(bytes.size()) {}

  template <typename Root>
  const Root& root() const {
    constexpr flatbuffers::uoffset_t kDepth = 16;
    const auto most_tables = static_cast<flatbuffers::uoffset_t>(bytes_.size() / 8 + 1);
    flatbuffers::Verifier verifier(bytes_.data(), bytes_.size(), kDepth, most_tables);
    if (bytes_.size() < 8 || !verifier.VerifyBuffer<Root>(nullptr))
      throw FormatError("a frame's table is malformed");
    return *flatbuffers::GetRoot<Root>(bytes_.data());
  }

  std::string text(const flatbuffers::String* string) {
    if (string == nullptr) return {};
    take(string->size());
    return string->str();
  }

  template <typename T>
  OptionalList<T> list(const flatbuffers::Vector<T>* items) {
    using Element = std::remove_pointer_t<T>;  // structs are listed as pointers
    if (items != nullptr) {
      take(size_t{items->size()} * sizeof(Element));
      // The verifier checks that the length is aligned, but not the elements.
      if (items->size() > 0 && reinterpret_cast<uintptr_t>(items->Data()) % alignof(Element) != 0) {
        throw FormatError("a frame's table is misaligned");
      }
    }
    return OptionalList<T>(items);
  }

 private:
  void take(size_t bytes) {
    if (bytes > allowance_) throw FormatError("a frame's table repeats its own contents");
    allowance_ -= bytes;
  }

  ByteSpan bytes_;
  size_t allowance_;
};

inline Time checked_time(int64_t ns) {
  if (!TimeRange{}.contains(time_from_ns(ns))) throw FormatError("a time is out of range");
  return time_from_ns(ns);
}

inline Cpu checked_cpu(uint32_t cpu) {
  if (cpu >= limits::kCpus) throw past_limit(limits::kCpus - 1, "for a CPU's number");
  return Cpu{cpu};
}

inline Cpu checked_cpu_or_none(uint32_t cpu) { return Cpu{cpu} == Cpu::none ? Cpu::none : checked_cpu(cpu); }

// The model's enumerations have the same numbers as the schema's.
template <typename Model, typename Stored>
Model checked_enum(Stored value, Model last) {
  if (raw(value) > raw(last)) throw FormatError("a value is unknown; the trace may be from a newer kreel");
  return static_cast<Model>(value);
}

template <typename Root>
Bytes finish_table(flatbuffers::FlatBufferBuilder& builder, flatbuffers::Offset<Root> root) {
  builder.Finish(root);
  return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

// A FlatBuffers list with `make(item)` for each item; absent if there are none.
template <typename Items, typename Make>
auto build_list(flatbuffers::FlatBufferBuilder& builder, const Items& items, Make make) {
  std::vector<decltype(make(*items.begin()))> made;
  for (const auto& item : items) made.push_back(make(item));
  return made.empty() ? decltype(builder.CreateVector(made)){} : builder.CreateVector(made);
}

}  // namespace kreel
