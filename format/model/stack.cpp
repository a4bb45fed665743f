#include "format/model/stack.h"

#include <atomic>

namespace kreel {

StackListId new_stack_list_id() {
  static std::atomic<uint32_t> last = 0;
  return StackListId{++last};
}

}  // namespace kreel
