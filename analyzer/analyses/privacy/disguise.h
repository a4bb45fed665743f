// Replaces the private values of one trace. Equal values get the same replacement, wherever they appear.
#pragma once

#include <map>

#include "analyzer/analyses/privacy/address_cipher.h"
#include "analyzer/analyses/privacy/field_role.h"
#include "analyzer/models/kernel/oom_messages.h"
#include "format/model/cgroup.h"
#include "format/model/task.h"

namespace kreel::analyzer {

class Disguise {
 public:
  explicit Disguise(std::string_view architecture) : addresses_(secret_, architecture) {}

  const Secret& secret() const { return secret_; }
  AddressCipher& addresses() { return addresses_; }

  // number() is for fields that hold integers, and text() for those with Field::holds_text().
  uint64_t number(const Field& field, FieldRole role, uint64_t value);
  std::string text(FieldRole role, std::string_view text);

  Comm task_name(Comm comm);
  // These keep the tree of cgroups, and which of them are units and containers.
  std::string cgroup_path(std::string_view path) const;
  Cgroup cgroup(const Cgroup& original) const;
  std::string jit_name(std::string_view name) const;
  std::string path(std::string_view path) const;

 private:
  std::string free_text(std::string_view text) const;
  std::string counter_name(std::string_view name) const;
  std::string kernel_message(std::string_view message);
  uint64_t port(uint64_t number, bool is_big_endian) const;
  std::string network_address(std::string_view bytes) const;
  std::string socket_address(std::string_view bytes) const;

  Secret secret_;
  AddressCipher addresses_;
  std::map<std::string, Comm, std::less<>> recent_names_;
  OomMessages kills_;
};

}  // namespace kreel::analyzer
