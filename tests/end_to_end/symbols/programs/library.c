// A shared library with one function that it exports, and one that only its full symbol table names.

__attribute__((noipa)) static void library_hidden(void (*callback)(void)) { callback(); }

__attribute__((noipa)) void library_exported(void (*callback)(void)) { library_hidden(callback); }
