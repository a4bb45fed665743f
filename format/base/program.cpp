#include "format/base/program.h"

#include <algorithm>
#include <cstdio>
#include <vector>

#include "format/base/error.h"
#include "format/base/printable.h"

namespace kreel {

void print_message(std::string_view program, std::string_view message) {
  const std::string line = std::string(program) + ": " + printable_lines(message) + "\n";
  std::fputs(line.c_str(), stderr);
}

int run_program(std::string_view program, int argc, char** argv,
                const std::function<int(std::span<const std::string>)>& body) {
  try {
    return body(std::vector<std::string>(argv + std::min(argc, 1), argv + argc));
  } catch (const UsageError& error) {
    print_message(program, error.what());
    return 2;
  } catch (const std::bad_alloc&) {
    print_message(program, "out of memory");
  } catch (const std::exception& error) {
    print_message(program, error.what());
  }
  return 1;
}

}  // namespace kreel
