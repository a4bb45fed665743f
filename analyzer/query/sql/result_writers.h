// A statement's rows as text, JSON or CSV, written as they come.
#pragma once

#include <functional>
#include <memory>

#include "analyzer/query/sql/query_result.h"
#include "analyzer/render/output_format.h"

namespace kreel::analyzer {

// `write` gets the output in large pieces. Only JSON has the warnings in it.
std::unique_ptr<QueryResult> make_result_writer(OutputFormat format, bool with_header,
                                                std::function<void(std::string_view)> write);

}  // namespace kreel::analyzer
