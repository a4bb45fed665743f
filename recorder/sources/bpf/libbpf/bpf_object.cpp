#include "recorder/sources/bpf/libbpf/bpf_object.h"

#include <bpf/libbpf.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "format/base/error.h"
#include "format/base/regular_file.h"
#include "format/base/strings.h"

namespace kreel::recorder {
namespace {

// libbpf's callback takes no context.
thread_local std::string* collected = nullptr;

int collect_warning(libbpf_print_level level, const char* format, va_list arguments) {
  char* line = nullptr;
  if (level != LIBBPF_WARN || collected == nullptr || vasprintf(&line, format, arguments) < 0) return 0;
  const std::unique_ptr<char, decltype(&free)> owner(line, free);
  collected->append(line);
  return 0;
}

std::string explain_load_failure(const LibbpfLog& log, int code) {
  if (log.has("BEGIN PROG LOAD LOG")) return "the kernel's verifier rejects it" + log.tail();
  if (code == EPERM)
    return "no permission to use BPF. Run as root, or give the recorder CAP_BPF and CAP_PERFMON";
  if (code == ENOSYS) return "this kernel has no BPF (CONFIG_BPF_SYSCALL)";
  std::array<char, 128> reason{};
  libbpf_strerror(code, reason.data(), reason.size());
  return reason.data() + log.tail();
}

}  // namespace

LibbpfLog::LibbpfLog() {
  collected = &text_;
  libbpf_set_print(collect_warning);
}

LibbpfLog::~LibbpfLog() { collected = nullptr; }

// The verifier lists each instruction that it followed, and says what is wrong last.
std::string LibbpfLog::tail() const {
  constexpr size_t kMostLines = 20;
  const std::string_view text = std::string_view(text_).substr(0, text_.rfind("-- END PROG LOAD LOG"));
  const std::vector<std::string_view> lines = split(trim(text), '\n');
  std::string tail = lines.size() > kMostLines ? fmt::format("\n  {}\n  ...", lines.front()) : "";
  for (const std::string_view line : std::span(lines).last(std::min(lines.size(), kMostLines)))
    tail.append("\n  ").append(line);
  return tail;
}

BpfObject::BpfObject(std::string path) : path_(std::move(path)), object_(nullptr, bpf_object__close) {
  if (access(path_.c_str(), R_OK) != 0) throw SystemError("cannot open " + path_);
  const LibbpfLog log;
  if (open_regular_file(path_)) object_.reset(bpf_object__open_file(path_.c_str(), nullptr));
  if (object_ == nullptr) {
    throw Error(
        fmt::format("{} is not a BPF object that libbpf reads; make one with 'clang -target bpf -O2 -g -c'{}",
                    path_, log.tail()));
  }
  for (bpf_map* map = nullptr; (map = bpf_object__next_map(get(), map)) != nullptr;)
    bpf_map__set_pin_path(map, nullptr);
}

BpfObject::BpfObject(std::string title, ByteSpan bytes)
    : path_(std::move(title)), object_(nullptr, bpf_object__close) {
  const LibbpfLog log;
  const bpf_object_open_opts options{.sz = sizeof options, .object_name = "kreel"};
  object_.reset(bpf_object__open_mem(bytes.data(), bytes.size(), &options));
  if (object_ == nullptr) throw Error("cannot read " + path_ + log.tail());
}

std::string BpfObject::name() const {
  const std::string file = path_.substr(path_.rfind('/') + 1);
  return file.substr(0, file.find('.', 1));
}

std::vector<bpf_program*> BpfObject::programs() const {
  std::vector<bpf_program*> programs;
  for (bpf_program* program = nullptr; (program = bpf_object__next_program(get(), program)) != nullptr;) {
    if (bpf_program__autoload(program)) programs.push_back(program);
  }
  return programs;
}

void BpfObject::load() {
  const LibbpfLog log;
  if (const int result = bpf_object__load(get()); result < 0)
    throw Error(fmt::format("cannot load {}: {}", path_, explain_load_failure(log, -result)));
}

}  // namespace kreel::recorder
