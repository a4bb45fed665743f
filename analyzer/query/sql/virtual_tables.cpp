#include "analyzer/query/sql/virtual_tables.h"

#include "analyzer/query/sql/schema.h"

namespace kreel::analyzer::sql {

struct VirtualTables::Module {
  struct Table : sqlite3_vtab {
    Offer offer;
  };
  struct Cursor : sqlite3_vtab_cursor {
    TableUse* use = nullptr;
  };

  static Offer& offer_of(sqlite3_vtab* table) { return static_cast<Table*>(table)->offer; }
  static TableUse& use_of(sqlite3_vtab_cursor* cursor) { return *static_cast<Cursor*>(cursor)->use; }

  template <typename Body>
  static int guarded(const Offer& offer, Body body) try {
    body();
    return SQLITE_OK;
  } catch (...) {
    offer.owner->query_.failure = std::current_exception();
    return SQLITE_ERROR;
  }

  static int connect(sqlite3* connection, void* data, int /*count*/, const char* const* /*arguments*/,
                     sqlite3_vtab** table, char** /*error*/) {
    const Offer& offer = *static_cast<Offer*>(data);
    return guarded(offer, [&] {
      check(connection, sqlite3_declare_vtab(connection, declaration_of(*offer.table).c_str()));
      *table = new Table{{}, offer};
    });
  }

  static int disconnect(sqlite3_vtab* table) {
    delete static_cast<Table*>(table);
    return SQLITE_OK;
  }

  static int plan(sqlite3_vtab* table, sqlite3_index_info* info) {
    const Offer& offer = offer_of(table);
    return guarded(offer, [&] {
      auto& uses = offer.owner->uses_;
      info->idxNum = static_cast<int>(uses.size());
      uses.emplace_back(offer.owner->query_, *offer.table, make_plan(*offer.table, *info));
    });
  }

  static int open(sqlite3_vtab* table, sqlite3_vtab_cursor** cursor) {
    return guarded(offer_of(table), [&] { *cursor = new Cursor{}; });
  }

  static int close(sqlite3_vtab_cursor* cursor) {
    delete static_cast<Cursor*>(cursor);
    return SQLITE_OK;
  }

  static int start(sqlite3_vtab_cursor* cursor, int plan, const char* /*text*/, int count,
                   sqlite3_value** values) {
    const Offer& offer = offer_of(cursor->pVtab);
    return guarded(offer, [&] {
      static_cast<Cursor*>(cursor)->use = &offer.owner->uses_.at(static_cast<size_t>(plan));
      use_of(cursor).start({values, static_cast<size_t>(count)});
    });
  }

  static int next(sqlite3_vtab_cursor* cursor) {
    return guarded(offer_of(cursor->pVtab), [&] { use_of(cursor).next(); });
  }

  static int is_at_end(sqlite3_vtab_cursor* cursor) { return use_of(cursor).has_row() ? 0 : 1; }

  static int column(sqlite3_vtab_cursor* cursor, sqlite3_context* context, int index) {
    return guarded(offer_of(cursor->pVtab),
                   [&] { set_result(context, use_of(cursor).cell(static_cast<size_t>(index))); });
  }

  // SQLite knows by it that two scans gave the same row, for OR and for RIGHT JOIN.
  static int row_id(sqlite3_vtab_cursor* cursor, sqlite3_int64* id) {
    *id = static_cast<sqlite3_int64>(use_of(cursor).key());
    return SQLITE_OK;
  }

  // Without xCreate, a module is a table of its own name, which costs nothing until it is used.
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
  for (const RowTable& table : tables) offers_.push_back({this, &table});
}

void VirtualTables::offer_to(sqlite3* connection) {
  for (Offer& offer : offers_) {
    for (const std::string* name : {&offer.table->name, &offer.table->alias}) {
      if (!name->empty())
        check(connection, sqlite3_create_module(connection, name->c_str(), &Module::kCalls, &offer));
    }
  }
}

}  // namespace kreel::analyzer::sql
