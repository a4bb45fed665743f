// What every kreel program does the same way: messages on standard error, and exit statuses.
#pragma once

#include <exception>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace kreel {

// Prints "PROGRAM: MESSAGE" on standard error, made safe for a terminal.
void print_message(std::string_view program, std::string_view message);

// The message of an exception, in words for a user also when the standard library threw it.
std::string explain(const std::exception& error);

// Whether the reader of standard output has gone, as after 'kreel trace | head'.
bool is_stdout_pipe_closed();

// Runs `body` on the arguments after the program's name, and returns its exit status. If it throws, prints
// the message and returns 2 for a UsageError or 1 for any other exception. If the reader of standard output
// has gone, prints nothing and returns the status that SIGPIPE would give.
int run_program(std::string_view program, int argc, char** argv,
                const std::function<int(std::span<const std::string>)>& body);

}  // namespace kreel
