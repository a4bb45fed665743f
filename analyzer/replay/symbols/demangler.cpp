#include "analyzer/replay/symbols/demangler.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <future>
#include <thread>

// Without this, libiberty declares its own basename, which clashes with the C library's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "format/base/limits.h"
#include "format/base/read_clock.h"

namespace kreel::analyzer {
namespace {

using std::chrono::nanoseconds;

struct Output {
  std::array<char, 16 << 10> text;
  size_t size = 0;
  std::jmp_buf escape;
};

// libiberty cannot be told to stop. longjmp is safe, as its callback functions keep all state on the stack.
void take_piece(const char* piece, size_t size, void* opaque) {
  Output& output = *static_cast<Output*>(opaque);
  if (size > output.text.size() - output.size) std::longjmp(output.escape, 1);
  std::copy_n(piece, size, output.text.data() + output.size);
  output.size += size;
}

bool try_scheme(decltype(&rust_demangle_callback) scheme, const std::string& name, Output& output) {
  output.size = 0;
  if (setjmp(output.escape) != 0) return false;
  return scheme(name.c_str(), DMGL_NO_OPTS, take_piece, &output) != 0 && output.size > 0;
}

std::string demangle_here(const std::string& name) {
  Output output;
  // Rust's older names are also valid as C++, with a hash at the end.
  const bool is_done = try_scheme(rust_demangle_callback, name, output) ||
                       try_scheme(cplus_demangle_v3_callback, name, output);
  return is_done ? std::string(output.text.data(), output.size) : name;
}

// Parameter packs and conversion operators can take exponential time before any output.
bool could_be_slow(std::string_view name) {
  constexpr size_t kAlwaysQuick = 64;
  constexpr std::array<std::string_view, 5> kMarks{"Dp", "sp", "sZ", "sP", "cv"};
  return name.size() > kAlwaysQuick &&
         std::ranges::any_of(kMarks, [&](auto mark) { return name.find(mark) != std::string_view::npos; });
}

}  // namespace

// A thread that takes too long is abandoned. That uses up the allowance, so it happens only once.
std::string Demangler::demangle_on_thread(const std::string& name) {
  if (allowance_ < nanoseconds::zero()) return name;
  allowance_ += std::chrono::microseconds(500);
  std::packaged_task task([name] {
    std::string text = demangle_here(name);
    return std::pair(std::move(text), read_clock(CLOCK_THREAD_CPUTIME_ID));
  });
  auto result = task.get_future();
  std::thread thread(std::move(task));
  while (result.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
    clockid_t clock{};
    if (pthread_getcpuclockid(thread.native_handle(), &clock) != 0 || read_clock(clock) <= allowance_)
      continue;
    const sched_param none{};
    pthread_setschedparam(thread.native_handle(), SCHED_IDLE, &none);
    thread.detach();
    allowance_ = nanoseconds(-1);
    return name;
  }
  thread.join();
  auto [text, cost] = result.get();
  allowance_ -= cost;
  return text;
}

const std::string& Demangler::demangle(const std::string& name) {
  constexpr size_t kMostKnownBytes = size_t{32} << 20;
  const bool is_mangled = name.starts_with("_Z") || name.starts_with("_R");
  if (!is_mangled || name.size() > limits::kSymbolNameBytes) return name;
  if (const auto found = known_.find(name); found != known_.end()) return found->second;
  if (known_bytes_ > kMostKnownBytes) {
    known_.clear();
    known_bytes_ = 0;
  }
  const std::string& text = known_[name] =
      could_be_slow(name) ? demangle_on_thread(name) : demangle_here(name);
  known_bytes_ += 4 * sizeof(std::string) + name.size() + text.size();
  return text;
}

}  // namespace kreel::analyzer
