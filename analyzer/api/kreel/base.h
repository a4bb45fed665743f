// What the other headers of libkreel share. docs/reference/library.md is the guide.
#pragma once

#include <chrono>
#include <stdexcept>
#include <string>
#include <string_view>

#define KREEL_API __attribute__((visibility("default")))

namespace kreel::v1 {

// A length of time, or a time counted from the trace's start.
using Nanoseconds = std::chrono::nanoseconds;

// How the library reports a bad file or a bad request. The message names the cause. When memory or threads
// run out, std::bad_alloc and std::system_error pass through.
class KREEL_API Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message);
  ~Error() override;
};

// Such as "1.0.0".
KREEL_API std::string_view version();

// Text from a trace is a stranger's bytes. This makes it one line that is safe for a terminal.
KREEL_API std::string printable(std::string_view text);

}  // namespace kreel::v1
