#pragma once

#include "analyzer/query/arrow/batch_scan.h"
#include "analyzer/query/arrow/c_interface.h"

namespace kreel::analyzer {

// A stream of the scan's batches, which are not copied. BatchScan::await must have returned. Releasing the
// stream stops the scan.
ArrowArrayStream make_arrow_stream(std::shared_ptr<BatchScan> scan);

}  // namespace kreel::analyzer
