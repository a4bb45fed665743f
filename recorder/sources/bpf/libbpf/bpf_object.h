#pragma once

#include <memory>
#include <string>
#include <vector>

#include "format/base/bytes.h"

struct bpf_object;
struct bpf_program;

namespace kreel::recorder {

// A compiled BPF object. Nothing is pinned, so it is unloaded when this is destroyed or the process exits.
class BpfObject {
 public:
  // Reads the file, and does not yet touch the kernel. Failures, here and in load, are Errors.
  explicit BpfObject(std::string path);
  // For an object in memory. `title` stands for its path in messages.
  BpfObject(std::string title, ByteSpan bytes);

  const std::string& path() const { return path_; }
  // "flow" for "build/flow.bpf.o".
  std::string name() const;
  bpf_object* get() const { return object_.get(); }
  // The programs that are loaded, or that load() will load.
  std::vector<bpf_program*> programs() const;

  void load();

 private:
  std::string path_;
  std::unique_ptr<bpf_object, void (*)(bpf_object*)> object_;
};

// Collects libbpf's warnings while it lives. Only one may exist at a time.
class LibbpfLog {
 public:
  LibbpfLog();
  LibbpfLog(const LibbpfLog&) = delete;
  LibbpfLog& operator=(const LibbpfLog&) = delete;
  ~LibbpfLog();

  bool has(std::string_view text) const { return text_.find(text) != std::string::npos; }
  // The last lines, each after a line feed, for the end of a message.
  std::string tail() const;

 private:
  std::string text_;
};

}  // namespace kreel::recorder
