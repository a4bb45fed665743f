#include "analyzer/files/export/pprof_export.h"

#include <fcntl.h>
#include <protozero/pbf_writer.hpp>
#include <zlib.h>

#include <algorithm>

#include "analyzer/files/export/string_numbers.h"
#include "format/base/error.h"
#include "format/base/printable.h"

namespace kreel::analyzer {
namespace {

using protozero::pbf_writer;

constexpr size_t kGzipBlock = 64 << 10;

// The field numbers of pprof's profile.proto.
namespace field {
constexpr uint32_t kSampleType = 1, kSample = 2, kMapping = 3, kLocation = 4, kFunction = 5, kStringTable = 6,
                   kTimeNanos = 9, kDurationNanos = 10, kPeriodType = 11, kPeriod = 12, kComment = 13;
constexpr uint32_t kId = 1;                                     // Mapping, Location, Function
constexpr uint32_t kType = 1, kUnit = 2;                        // ValueType
constexpr uint32_t kLocationIds = 1, kValues = 2, kLabel = 3;   // Sample
constexpr uint32_t kLabelKey = 1, kText = 2;                    // Label
constexpr uint32_t kFileName = 5, kHasFunctions = 7;            // Mapping
constexpr uint32_t kMappingId = 2, kLine = 4, kFunctionId = 1;  // Location, Line
constexpr uint32_t kName = 2;                                   // Function
}  // namespace field

// pprof's values are signed.
uint64_t capped(uint64_t weight, uint64_t factor = 1) {
  return weight > INT64_MAX / factor ? INT64_MAX : weight * factor;
}

// A message's fields may come in any order, so each string is written when it is first needed.
class PprofWriter {
 public:
  PprofWriter(const Profile& profile, const OutputFile& file)
      : profile_(profile),
        file_(file),
        gzip_(gzdopen(::fcntl(file.fd(), F_DUPFD_CLOEXEC, 0), "wb"), gzclose) {
    if (!gzip_) throw SystemError("cannot write " + file.name());
    pbf_writer(out_).add_string(field::kStringTable, "");
  }

  void write_types() {
    const WeightUnit unit = profile_.unit;
    if (unit == WeightUnit::bytes) {
      write_type(field::kSampleType, "space", "bytes");
    } else if (unit == WeightUnit::nanoseconds) {
      write_type(field::kSampleType, "time", "nanoseconds");
    } else {
      write_type(field::kSampleType, to_string(unit), "count");
    }
    if (period() == 0) return;
    write_type(field::kSampleType, "cpu", "nanoseconds");
    write_type(field::kPeriodType, "cpu", "nanoseconds");
    pbf_writer(out_).add_uint64(field::kPeriod, period());
  }

  void write_times(const Replay& replay) {
    const Time begin = std::max(replay.selection().range.begin, replay.origin());
    const Time end = std::min(replay.selection().range.end, replay.status().end);
    const WallClock& clock = replay.info().wall_clock;
    pbf_writer message(out_);
    if (clock.unix_ns != 0) {
      message.add_uint64(field::kTimeNanos, static_cast<uint64_t>(clock.unix_ns) +
                                                static_cast<uint64_t>((begin - clock.time).count()));
    }
    message.add_int64(field::kDurationNanos, elapsed(begin, end).count());
  }

  void write_comment(std::string_view comment) {
    const uint64_t number = text(comment);
    pbf_writer(out_).add_uint64(field::kComment, number);
  }

  void write_samples() {
    const FlameTree& tree = profile_.tree;
    std::vector<bool> is_defined(tree.frames.size());
    std::vector<uint64_t> path;
    for (uint32_t end = 0; end < tree.size(); ++end) {
      if (tree.self(end) == 0) continue;
      path.clear();
      for (uint32_t node = end; node != FlameTree::kRoot; node = tree.parent(node))
        path.push_back(tree.frame(node));
      const FlameFrame* group = profile_.is_grouped && path.size() > 1 ? &tree.frames[path.back()] : nullptr;
      if (group != nullptr) path.pop_back();
      for (const uint64_t frame : path) {
        if (!is_defined[frame]) write_location(frame);
        is_defined[frame] = true;
      }
      write_sample(path, tree.self(end), group);
      if (out_.size() >= kGzipBlock) flush();
    }
  }

  void finish() {
    flush();
    if (gzclose(gzip_.release()) != Z_OK) throw SystemError("cannot write " + file_.name());
  }

 private:
  uint64_t period() const {
    const bool has_period = profile_.unit == WeightUnit::samples && profile_.sample_period;
    return has_period ? static_cast<uint64_t>(profile_.sample_period->count()) : 0;
  }

  // Returns the text's index in the string table. May append to `out_`, so no message may be open.
  uint64_t text(std::string_view bytes) {
    return strings_.of(printable(bytes), [this](uint64_t /*number*/, const std::string& safe) {
      pbf_writer(out_).add_string(field::kStringTable, safe);
    });
  }

  void write_numbers(uint32_t tag, std::initializer_list<std::pair<uint32_t, uint64_t>> numbers) {
    pbf_writer profile(out_);
    pbf_writer message(profile, tag);
    for (const auto& [inner_tag, number] : numbers) message.add_uint64(inner_tag, number);
  }

  void write_type(uint32_t tag, std::string_view type, std::string_view unit) {
    write_numbers(tag, {{field::kType, text(type)}, {field::kUnit, text(unit)}});
  }

  // A frame's id is also the id of its Location and its Function. Setting has_functions stops pprof from
  // looking for the module's file on the machine where pprof runs.
  void write_location(uint64_t id) {
    const FlameFrame& frame = profile_.tree.frames[id];
    const uint64_t mapping = modules_.of(frame.module, [this](uint64_t number, const std::string& name) {
      write_numbers(field::kMapping,
                    {{field::kId, number}, {field::kFileName, text(name)}, {field::kHasFunctions, 1}});
    });
    write_numbers(field::kFunction, {{field::kId, id}, {field::kName, text(frame.name)}});
    pbf_writer profile(out_);
    pbf_writer location(profile, field::kLocation);
    location.add_uint64(field::kId, id);
    location.add_uint64(field::kMappingId, mapping);
    pbf_writer(location, field::kLine).add_uint64(field::kFunctionId, id);
  }

  void write_sample(const std::vector<uint64_t>& path, uint64_t weight, const FlameFrame* group) {
    const uint64_t key = group != nullptr ? text("group") : 0,
                   value = group != nullptr ? text(group->name) : 0;
    pbf_writer profile(out_);
    pbf_writer sample(profile, field::kSample);
    sample.add_packed_uint64(field::kLocationIds, path.begin(), path.end());
    sample.add_uint64(field::kValues, capped(weight));
    if (period() != 0) sample.add_uint64(field::kValues, capped(weight, period()));
    if (group == nullptr) return;
    pbf_writer label(sample, field::kLabel);
    label.add_uint64(field::kLabelKey, key);
    label.add_uint64(field::kText, value);
  }

  void flush() {
    if (gzfwrite(out_.data(), 1, out_.size(), gzip_.get()) != out_.size())
      throw SystemError("cannot write " + file_.name());
    out_.clear();
  }

  const Profile& profile_;
  const OutputFile& file_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> gzip_;
  std::string out_;
  StringNumbers strings_, modules_;
};

}  // namespace

void export_pprof(const Replay& replay, const Profile& profile, const Warnings& warnings,
                  const OutputFile& file) {
  PprofWriter writer(profile, file);
  writer.write_types();
  writer.write_times(replay);
  writer.write_comment(profile.title + " on " + replay.info().host + ", Linux " +
                       replay.info().kernel_release);
  for (const Warning& warning : warnings) writer.write_comment("warning: " + warning.text);
  writer.write_samples();
  writer.finish();
}

}  // namespace kreel::analyzer
