// Declarations that all headers of libkreel share. See docs/reference/library.md for a guide.
#pragma once

#include <chrono>
#include <stdexcept>
#include <string>
#include <string_view>

#define KREEL_API __attribute__((visibility("default")))

namespace kreel::v1 {

// A length of time, or a time counted from the trace's start.
using Nanoseconds = std::chrono::nanoseconds;

// Thrown for a bad file or a bad request. The message names the cause. If memory or threads run out, the
// library throws std::bad_alloc or std::system_error instead.
class KREEL_API Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message);
  ~Error() override;
};

// Such as "1.0.0".
KREEL_API std::string_view version();

// Text from a trace is untrusted. This escapes it into one line that is safe to print on a terminal.
KREEL_API std::string printable(std::string_view text);

}  // namespace kreel::v1
