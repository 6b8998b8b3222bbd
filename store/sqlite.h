// Owning wrappers for SQLite. Every failure is an Error that names the file. One thread at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include "sketches/error.h"

struct sqlite3;
struct sqlite3_stmt;

namespace sketchdb {

// The path names something else than a sketchdb file, which trying again cannot mend.
class ForeignFile : public Error {
 public:
  explicit ForeignFile(const std::string& path);
};

class Database;

// One run of a prepared statement. What it binds and returns is only borrowed: arguments must
// outlive it, and a column's bytes last until the next row.
class Rows {
 public:
  Rows(const Database& database, sqlite3_stmt* statement)
      : database_(database), statement_(statement) {}
  Rows(Rows&& other) noexcept;
  Rows& operator=(Rows&&) = delete;
  ~Rows();

  void bind(int64_t value);
  void bind(uint64_t value) { bind(static_cast<int64_t>(value)); }
  void bind(double value);
  void bind(std::string_view bytes);
  void bind(std::nullptr_t);

  bool next();
  bool is_null(int column) const;
  int64_t integer(int column) const;
  uint64_t count(int column) const { return static_cast<uint64_t>(integer(column)); }
  double real(int column) const;
  std::string_view bytes(int column) const;

 private:
  const Database& database_;
  sqlite3_stmt* statement_;
  int bound_ = 0;
};

class Database {
 public:
  enum class Open : uint8_t { kExisting, kNew };

  // Opens read-only where the file cannot be written.
  Database(std::string path, Open mode);

  const std::string& path() const { return path_; }

  // Any number of statements, without parameters.
  void script(const std::string& sql);

  // A statement is prepared once, and again only while all its copies have a run under way.
  template <typename... Arguments>
  Rows select(const std::string& sql, const Arguments&... arguments) {
    Rows rows(*this, prepared(sql));
    (rows.bind(arguments), ...);
    return rows;
  }
  template <typename... Arguments>
  void run(const std::string& sql, const Arguments&... arguments) {
    select(sql, arguments...).next();
  }
  // The first column of the first row.
  template <typename... Arguments>
  int64_t integer(const std::string& sql, const Arguments&... arguments) {
    Rows rows = select(sql, arguments...);
    return rows.next() ? rows.integer(0) : 0;
  }

  // Returns false, changing nothing, where another connection is in the way or the mode is refused.
  bool try_journal_mode(const std::string& mode);
  void roll_back() noexcept;

  // Throws unless `code` is one of SQLite's successes.
  void check(int code) const;

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  sqlite3_stmt* prepared(const std::string& sql);

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::unordered_multimap<std::string, Statement> statements_;
};

// Rolls back unless committed.
class Transaction {
 public:
  enum class Kind : uint8_t { kRead, kWrite };

  Transaction(Database& database, Kind kind) : database_(database) {
    database_.run(kind == Kind::kRead ? "BEGIN" : "BEGIN IMMEDIATE");
  }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() { database_.roll_back(); }

  void commit() { database_.run("COMMIT"); }

 private:
  Database& database_;
};

}  // namespace sketchdb
