// The one way that kreel reports a failure. A message names the cause and, where there is one, the fix.
#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <string_view>

namespace kreel {

// The work could not be done. Programs exit with 1.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The request itself is wrong. Programs exit with 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

// A system call failed. The message reads "ACTION: the system's reason".
class SystemError : public Error {
 public:
  explicit SystemError(std::string_view action, int code = errno);
  int code() const { return code_; }

 private:
  int code_;
};

// A trace's bytes violate the format. Readers catch this, and lose at most the frame or its segment.
class FormatError : public Error {
 public:
  using Error::Error;
};

}  // namespace kreel
