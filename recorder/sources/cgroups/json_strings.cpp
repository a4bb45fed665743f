#include "recorder/sources/cgroups/json_strings.h"

#include <nlohmann/json.hpp>
#include <sys/stat.h>

#include <cstdio>
#include <memory>

#include "format/base/regular_file.h"

namespace kreel::recorder {
namespace {

// For nlohmann's parser, which calls one of these for each token and so builds no tree in memory.
struct JsonTokens {
  static bool null() { return true; }
  static bool boolean(bool /*value*/) { return true; }
  static bool number_integer(int64_t /*value*/) { return true; }
  static bool number_unsigned(uint64_t /*value*/) { return true; }
  static bool number_float(double /*value*/, const std::string& /*text*/) { return true; }
  static bool binary(nlohmann::json::binary_t& /*value*/) { return true; }
  static bool parse_error(size_t /*place*/, const std::string& /*token*/, const std::exception& /*error*/) {
    return false;
  }
  bool start_object(size_t /*size*/) { return ++depth > 0; }
  bool end_object() { return depth-- > 0; }
  bool start_array(size_t size) { return start_object(size); }
  bool end_array() { return end_object(); }
  bool key(std::string& text) {
    last_key = text;
    return true;
  }
  bool string(std::string& text) const {
    visit(depth, last_key, text);
    return true;
  }

  const JsonStringVisitor& visit;
  size_t depth = 0;
  std::string last_key;
};

}  // namespace

void for_each_json_string(const std::string& path, const JsonStringVisitor& visit) {
  constexpr off_t kLargest = 4 << 20;
  UniqueFd fd = open_regular_file(path);
  if (struct stat status{}; !fd || fstat(fd.get(), &status) != 0 || status.st_size > kLargest) return;
  const std::unique_ptr<FILE, int (*)(FILE*)> file(fdopen(fd.get(), "r"), fclose);
  if (file == nullptr) return;
  fd.release();
  JsonTokens tokens{visit};
  // json::sax_parse would also link the readers of five binary formats.
  using Input = nlohmann::detail::file_input_adapter;
  nlohmann::detail::parser<nlohmann::json, Input>(Input(file.get())).sax_parse(&tokens);
}

}  // namespace kreel::recorder
