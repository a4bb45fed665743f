// A statement's rows as text, JSON or CSV, written as they come.
#pragma once

#include <functional>
#include <memory>

#include "analyzer/report/output_format.h"
#include "analyzer/sql/query_result.h"

namespace kreel {

// `write` gets the output in large pieces. Only JSON has the warnings in it.
std::unique_ptr<QueryResult> make_result_writer(OutputFormat format, bool with_header,
                                                std::function<void(std::string_view)> write);

}  // namespace kreel
