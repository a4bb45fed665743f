#include "known_call.h"

SEC("kprobe/no_such_function") int nowhere(void* registers) { return 0; }
