#include "analyzer/query/sql/virtual_tables.h"

#include "analyzer/query/sql/schema.h"

namespace kreel::analyzer::sql {

struct VirtualTables::Module {
  struct Table : sqlite3_vtab {
    TableRef ref;
  };
  struct Cursor : sqlite3_vtab_cursor {
    TableUse* use = nullptr;
  };

  static TableRef& ref_of(sqlite3_vtab* table) { return static_cast<Table*>(table)->ref; }
  static TableUse& use_of(sqlite3_vtab_cursor* cursor) { return *static_cast<Cursor*>(cursor)->use; }

  template <typename Body>
  static int guarded(const TableRef& ref, Body body) try {
    body();
    return SQLITE_OK;
  } catch (...) {
    ref.owner->query_.failure = std::current_exception();
    return SQLITE_ERROR;
  }

  static int connect(sqlite3* connection, void* data, int /*count*/, const char* const* /*arguments*/,
                     sqlite3_vtab** table, char** /*error*/) {
    const TableRef& ref = *static_cast<TableRef*>(data);
    return guarded(ref, [&] {
      check(connection, sqlite3_declare_vtab(connection, declaration_of(*ref.table).c_str()));
      *table = new Table{{}, ref};
    });
  }

  static int disconnect(sqlite3_vtab* table) {
    delete static_cast<Table*>(table);
    return SQLITE_OK;
  }

  static int plan(sqlite3_vtab* table, sqlite3_index_info* info) {
    const TableRef& ref = ref_of(table);
    return guarded(ref, [&] {
      auto& uses = ref.owner->uses_;
      info->idxNum = static_cast<int>(uses.size());
      uses.emplace_back(ref.owner->query_, *ref.table, make_plan(*ref.table, *info));
    });
  }

  static int open(sqlite3_vtab* table, sqlite3_vtab_cursor** cursor) {
    return guarded(ref_of(table), [&] { *cursor = new Cursor{}; });
  }

  static int close(sqlite3_vtab_cursor* cursor) {
    delete static_cast<Cursor*>(cursor);
    return SQLITE_OK;
  }

  static int start(sqlite3_vtab_cursor* cursor, int plan, const char* /*text*/, int count,
                   sqlite3_value** values) {
    const TableRef& ref = ref_of(cursor->pVtab);
    return guarded(ref, [&] {
      static_cast<Cursor*>(cursor)->use = &ref.owner->uses_.at(static_cast<size_t>(plan));
      use_of(cursor).start({values, static_cast<size_t>(count)});
    });
  }

  static int next(sqlite3_vtab_cursor* cursor) {
    return guarded(ref_of(cursor->pVtab), [&] { use_of(cursor).next(); });
  }

  static int is_at_end(sqlite3_vtab_cursor* cursor) { return use_of(cursor).has_row() ? 0 : 1; }

  static int column(sqlite3_vtab_cursor* cursor, sqlite3_context* context, int index) {
    return guarded(ref_of(cursor->pVtab),
                   [&] { set_result(context, use_of(cursor).cell(static_cast<size_t>(index))); });
  }

  // SQLite uses the row id to tell that two scans gave the same row, for OR and for RIGHT JOIN.
  static int row_id(sqlite3_vtab_cursor* cursor, sqlite3_int64* id) {
    *id = static_cast<sqlite3_int64>(use_of(cursor).key());
    return SQLITE_OK;
  }

  // Without xCreate, a module is an eponymous virtual table, which costs nothing until it is used.
  static constexpr sqlite3_module kCalls{.xConnect = connect,
                                         .xBestIndex = plan,
                                         .xDisconnect = disconnect,
                                         .xOpen = open,
                                         .xClose = close,
                                         .xFilter = start,
                                         .xNext = next,
                                         .xEof = is_at_end,
                                         .xColumn = column,
                                         .xRowid = row_id};
};

VirtualTables::VirtualTables(QueryState& query, std::span<const RowTable> tables) : query_(query) {
  for (const RowTable& table : tables) refs_.push_back({this, &table});
}

void VirtualTables::register_with(sqlite3* connection) {
  for (TableRef& ref : refs_) {
    for (const std::string* name : {&ref.table->name, &ref.table->alias}) {
      if (!name->empty())
        check(connection, sqlite3_create_module(connection, name->c_str(), &Module::kCalls, &ref));
    }
  }
}

}  // namespace kreel::analyzer::sql
