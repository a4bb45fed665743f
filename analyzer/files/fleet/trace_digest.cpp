#include "analyzer/files/fleet/trace_digest.h"

#include <cereal/archives/portable_binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <fmt/core.h>
#include <zlib.h>

#include <sstream>

#include "analyzer/analyses/common/portable_names.h"
#include "analyzer/analyses/diagnose/diagnoser.h"
#include "analyzer/files/open/open_trace.h"
#include "analyzer/models/kernel/kernel_frames.h"
#include "format/base/contains.h"
#include "format/base/error.h"
#include "format/base/program.h"
#include "format/base/version.h"

namespace kreel::analyzer {

void serialize(auto& archive, Vital& vital) { archive(vital.amount, vital.base); }
void serialize(auto& archive, DigestFinding& one) {
  archive(one.kind, one.severity, one.weight, one.cause, one.summary, one.advice, one.time);
}
void serialize(auto& archive, TraceDigest& one) {
  archive(one.path, one.error, one.host, one.kernel, one.findings, one.shortfalls, one.not_checked,
          one.vitals);
}

namespace {

constexpr size_t kMostFindings = 100;

std::string checksum_of(std::string_view bytes) {
  return std::to_string(crc32_z(0, as_byte_span(bytes).data(), bytes.size()));
}

std::string cause_of(const Finding& finding, const TraceReader& trace) {
  using enum FindingKind;
  if (finding.kind == listen_overflow) return finding.origin;
  if (!finding.origin.empty()) return portable_name(without_clone_suffix(finding.origin));
  if (is_one_of(finding.kind, {cpu_quota, noisy_neighbour, io_limit, memory_limit, thrashing}) &&
      finding.resource.starts_with('/'))
    return portable_name(trace.cgroups().at_path(finding.resource));
  const bool is_in_code = is_one_of(finding.kind, {soft_lockup, hard_lockup, irq_off, hung_task,
                                                   slow_interrupt, blocked_task, softirqs_off, kernel_lock});
  return is_in_code ? std::string(without_clone_suffix(culprit(finding.stack))) : "";
}

void diagnose_into(TraceDigest& digest, const SelectionOptions& selection, const SymbolOptions& symbols) {
  TraceReader trace = open_trace_as_file(digest.path);
  Replay replay(trace, selection.apply(trace), symbols);
  Diagnoser diagnoser(replay);
  const VitalsMeter vitals(replay);
  replay.run();
  const Diagnosis diagnosis = diagnoser.diagnosis();
  digest.host = trace.info().host;
  digest.kernel = trace.info().kernel_release;
  digest.vitals = vitals.vitals();
  for (const Fault& fault : diagnosis.faults) {
    const Finding& one = fault.cause;
    if (is_one_of(one.kind, {FindingKind::lost_events, FindingKind::damage, FindingKind::unfinished})) {
      digest.shortfalls.push_back(one.summary);
    } else if (digest.findings.size() < kMostFindings) {
      digest.findings.push_back({one.kind, one.severity, one.weight, cause_of(one, trace), one.summary,
                                 one.advice, format_iso_time(trace.info().wall_clock, one.start)});
    }
  }
  for (const Check& check : diagnosis.checks) {
    if (!check.ran) digest.not_checked.push_back(check.name);
  }
}

}  // namespace

TraceDigest digest_trace(const std::string& path, const SelectionOptions& selection,
                         const SymbolOptions& symbols) try {
  TraceDigest digest{path};
  diagnose_into(digest, selection, symbols);
  return digest;
} catch (const std::exception& error) {
  return {path, kreel::explain(error)};
}

std::string encode_digest(const TraceDigest& digest) {
  std::ostringstream out;
  cereal::PortableBinaryOutputArchive archive(out);
  archive(digest);
  return fmt::format("{}\n{}\n{}", version(), checksum_of(out.view()), out.view());
}

TraceDigest decode_digest(const std::string& bytes) try {
  std::istringstream in(bytes);
  std::string line;
  if (!std::getline(in, line) || line != version())
    throw Error("this is not a digest of kreel " + std::string(version()) +
                "; install the same version on every machine");
  if (!std::getline(in, line) || in.eof() ||
      line != checksum_of(in.view().substr(static_cast<size_t>(in.tellg()))))
    throw Error("a digest is damaged or cut short");
  TraceDigest digest;
  cereal::PortableBinaryInputArchive archive(in);
  archive(digest);
  const auto is_known = [](const DigestFinding& one) {
    return one.kind <= FindingKind::unfinished && one.severity <= Severity::critical;
  };
  if (!std::ranges::all_of(digest.findings, is_known)) throw Error("a digest has an unknown kind of finding");
  return digest;
} catch (const cereal::Exception&) {
  throw Error("a digest is from another build of kreel; install the same one on every machine");
}

}  // namespace kreel::analyzer
