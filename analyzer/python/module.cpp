// The functions of kreel._native. kreel/_native.pyi gives their types, and the package's Python code wraps
// them.
#include <ranges>

#include "analyzer/analyses/common/by_name.h"
#include "analyzer/analyses/diff/diff.h"
#include "analyzer/files/fleet/fleet_scan.h"
#include "analyzer/files/open/open_trace.h"
#include "analyzer/python/bridge.h"
#include "analyzer/query/arrow/arrow_stream.h"
#include "analyzer/query/rows/event_table.h"
#include "analyzer/query/rows/trace_tables.h"
#include "analyzer/render/json_report.h"
#include "format/base/version.h"

namespace kreel::analyzer::python {
namespace {

using Scan = std::shared_ptr<BatchScan>;

template <typename Parsed>
Parsed parse(std::string_view command, PyObject* arguments) {
  Parsed parsed;
  Options options;
  parsed.declare(options);
  parse_for_program(options, command, to_strings(arguments));
  return parsed;
}

Object open_paths(Arguments arguments) {
  const std::vector<std::string> paths = to_strings(arguments[0]);
  if (paths.empty()) throw UsageError("name a trace, or a folder of traces");
  return wrap(without_gil([&](const auto&) { return open_trace_as_file(paths); }));
}

// Those that the index shows.
Object warnings_of_trace(Arguments arguments) {
  const auto& trace = unwrap<TraceReader>(arguments[0]);
  return to_python(without_gil([&](const auto&) {
    Replay replay(trace, {});
    for (const EventType& type : trace.info().types) replay.on(type, {}, [](const Event&) {});
    replay.read_options().index_only = true;
    replay.run();
    return texts_of(replay.warnings());
  }));
}

Object list_analyses(Arguments /*arguments*/) { return to_python(analysis_names()); }

Object analyse(Arguments arguments) {
  const auto& trace = unwrap<TraceReader>(arguments[0]);
  const std::string name = to_string(arguments[1]);
  const std::vector<std::string> words = to_strings(arguments[2]);
  return to_python(without_gil(
      [&](const auto& poll) { return analyse_by_name(name, words, [&] { return trace; }, poll); }));
}

Object list_tables(Arguments arguments) {
  return to_tuple(trace_tables(unwrap<TraceReader>(arguments[0]).info()),
                  [](const RowTable& table) { return to_python(table.name); });
}

struct ScanOptions {
  SelectionOptions selection;
  SymbolOptions symbols;
  std::optional<std::string> query, table;
  std::vector<std::string> selectors;
  bool with_stacks = false;

  void declare(Options& options) {
    options.value("--query", "SQL", "", store(query));
    options.value("--table", "NAME", "", store(table));
    options.value("--event", "SELECTOR", "", collect(selectors));
    options.flag("--stacks", "", with_stacks);
    selection.declare(options);
    symbols.declare(options);
  }
};

Object start_scan(Arguments arguments) {
  TraceReader trace = unwrap<TraceReader>(arguments[0]);
  const auto wanted = parse<ScanOptions>("sql", arguments[1]);
  return wrap(without_gil([&](const auto& poll) {
    const Selection selection = wanted.selection.apply(trace);
    Scan scan = std::make_shared<BatchScan>(trace, selection, wanted.symbols);
    const TraceInfo& info = scan->trace().info();
    if (wanted.query) {
      scan->start_query(*wanted.query);
    } else {
      scan->start_table(wanted.table
                            ? RowTable(find_table(trace_tables(info), *wanted.table))
                            : make_event_table(choose_types(info, wanted.selectors), FieldLayout::columns),
                        wanted.with_stacks);
    }
    scan->await(poll);
    return scan;
  }));
}

Object columns_of_scan(Arguments arguments) {
  return to_tuple(unwrap<Scan>(arguments[0])->fields(),
                  [](const BatchField& field) { return to_python(field.name); });
}

Object next_columns(Arguments arguments) {
  const Scan& scan = unwrap<Scan>(arguments[0]);
  const auto batch = without_gil([&](const auto& poll) { return scan->next(poll); });
  if (!batch) return to_python(Cell{});
  return to_tuple(batch->columns, [&](const BatchColumn& column) {
    return to_tuple(std::views::iota(size_t{0}, batch->rows),
                    [&](size_t row) { return to_python(column.get(row)); });
  });
}

Object warnings_of_scan(Arguments arguments) {
  const auto warnings = unwrap<Scan>(arguments[0])->warnings();
  return warnings ? to_python(texts_of(*warnings)) : to_python(Cell{});
}

Object export_stream(Arguments arguments) {
  static constexpr const char* kName = "arrow_array_stream";
  auto stream = std::make_unique<ArrowArrayStream>();
  Object capsule = own(PyCapsule_New(stream.get(), kName, [](PyObject* self) {
    const std::unique_ptr<ArrowArrayStream> held(
        static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(self, kName)));
    if (held->release != nullptr) held->release(held.get());
  }));
  ArrowArrayStream* held = stream.release();
  *held = make_arrow_stream(unwrap<Scan>(arguments[0]));
  return capsule;
}

Object compare(Arguments arguments) {
  const auto& before = unwrap<TraceReader>(arguments[0]);
  const TraceReader* after = arguments[1] == Py_None ? nullptr : &unwrap<TraceReader>(arguments[1]);
  const auto wanted = parse<DiffOptions>("diff", arguments[2]);
  return to_python(
      without_gil([&](const auto& poll) { return to_json(wanted.compare(before, after, poll).report()); }));
}

Object scan_fleet(Arguments arguments) {
  const std::vector<std::string> paths = to_strings(arguments[0]);
  const auto wanted = parse<FleetOptions>("fleet", arguments[1]);
  return to_python(without_gil(
      [&](const auto& poll) { return to_json(wanted.scan(paths, [&](uint64_t) { poll(); }).report()); }));
}

Object find_traces(Arguments arguments) {
  const std::vector<std::string> paths = to_strings(arguments[0]);
  const auto found = without_gil([&](const auto& poll) {
    std::vector<std::string> all;
    for (TraceFinder finder(paths); const auto trace = finder.next(); poll()) all.push_back(trace->path);
    return all;
  });
  return to_tuple(found, [](std::string_view path) { return to_python(Cell{CellKind::bytes, 0, path}); });
}

Object digest(Arguments arguments) {
  const std::string path = to_string(arguments[0]);
  const auto wanted = parse<FleetOptions>("fleet", arguments[1]);
  const std::string bytes = without_gil([&](const auto&) { return encode_digest(wanted.digest(path)); });
  return to_python(Cell{CellKind::bytes, 0, bytes});
}

Object merge_digests(Arguments arguments) {
  Fleet fleet = parse<FleetOptions>("fleet", arguments[1]).make_fleet();
  const Object digests = own(PyObject_GetIter(arguments[0]));
  while (const Object one{PyIter_Next(digests.get())}) fleet.add(decode_digest(to_string(one.get())));
  if (PyErr_Occurred() != nullptr) throw Raised();
  return to_python(to_json(fleet.report()));
}

template <Object (*function)(Arguments), size_t count>
PyMethodDef method(const char* name) {
  const auto entry = +[](PyObject* /*module*/, PyObject* const* arguments, Py_ssize_t size) {
    return call(function, {arguments, static_cast<size_t>(size)}, count);
  };
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(entry)), METH_FASTCALL, nullptr};
}

Object make_module() {
  static std::array methods{method<open_paths, 1>("open"),
                            method<warnings_of_trace, 1>("warnings"),
                            method<list_analyses, 0>("analyses"),
                            method<analyse, 3>("analyse"),
                            method<list_tables, 1>("tables"),
                            method<start_scan, 2>("scan"),
                            method<columns_of_scan, 1>("columns"),
                            method<next_columns, 1>("next_columns"),
                            method<warnings_of_scan, 1>("scan_warnings"),
                            method<export_stream, 1>("arrow_stream"),
                            method<compare, 3>("diff"),
                            method<scan_fleet, 2>("fleet"),
                            method<find_traces, 1>("find_traces"),
                            method<digest, 2>("digest"),
                            method<merge_digests, 2>("merge_digests"),
                            PyMethodDef{}};
  static PyModuleDef definition{PyModuleDef_HEAD_INIT, "kreel._native", nullptr, -1, methods.data()};
  Object module = own(PyModule_Create(&definition));
  add_errors(module.get());
  if (PyModule_AddObjectRef(module.get(), "version", to_python(version()).get()) != 0) throw Raised();
  return module;
}

}  // namespace
}  // namespace kreel::analyzer::python

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): Python looks for this name
PyMODINIT_FUNC PyInit__native() {
  using namespace kreel::analyzer::python;
  return call([](Arguments) { return make_module(); }, {}, 0);
}
