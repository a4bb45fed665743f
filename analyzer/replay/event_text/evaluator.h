#pragma once

#include <array>
#include <string_view>

#include "analyzer/replay/event_text/expression.h"
#include "analyzer/replay/event_text/line.h"
#include "format/model/module.h"

namespace kreel::analyzer::event_text {

// Evaluates expressions for one record. Allocates nothing.
class Evaluator {
 public:
  // Without `symbols`, addresses stay numbers.
  Evaluator(const Record& record, SymbolSource* symbols) : record_(record), symbols_(symbols) {}

  uint64_t number(const Expression& expression) {
    if (expression.op == Op::slot) return record_.values[expression.value];
    return expression.op == Op::constant ? expression.value : compute(expression);
  }

  // Valid until the next call to anything here.
  std::string_view bytes(const Expression& expression);

  // What %s prints.
  void add_text(Line& line, const Expression& expression);
  // What %pS prints; `style` is its last letter.
  void add_symbol(Line& line, uint64_t address, char style);

 private:
  uint64_t compute(const Expression& expression);
  const Expression& chosen(const Expression& choice);
  void add_kernel_string(Line& line, uint64_t address);
  void add_list(Line& line, const Expression& list);

  const Record& record_;
  SymbolSource* symbols_;
  std::array<char, 1024> packed_;  // an array of integers, as the kernel had it in memory
};

}  // namespace kreel::analyzer::event_text
