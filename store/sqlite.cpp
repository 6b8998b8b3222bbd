#include "store/sqlite.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <filesystem>
#include <system_error>
#include <utility>

#include "model/text.h"
#include "sketches/error.h"

namespace sketchdb {
namespace {

// Readers and the writer meet only while the journal mode changes, as a writer opens or closes.
constexpr int kBusyWaitMs = 60'000;

}  // namespace

ForeignFile::ForeignFile(const std::string& path)
    : Error(printable(path) + ": not a sketchdb file") {}

Rows::Rows(Rows&& other) noexcept
    : database_(other.database_),
      statement_(std::exchange(other.statement_, nullptr)),
      bound_(other.bound_) {}

Rows::~Rows() { sqlite3_reset(statement_); }

void Rows::bind(int64_t value) { database_.check(sqlite3_bind_int64(statement_, ++bound_, value)); }
void Rows::bind(double value) { database_.check(sqlite3_bind_double(statement_, ++bound_, value)); }
void Rows::bind(std::nullptr_t) { database_.check(sqlite3_bind_null(statement_, ++bound_)); }

void Rows::bind(std::string_view bytes) {
  // A null pointer would bind NULL.
  database_.check(sqlite3_bind_blob64(statement_, ++bound_, bytes.empty() ? "" : bytes.data(),
                                      bytes.size(), SQLITE_STATIC));
}

bool Rows::next() {
  const int code = sqlite3_step(statement_);
  database_.check(code);
  return code == SQLITE_ROW;
}

bool Rows::is_null(int column) const {
  return sqlite3_column_type(statement_, column) == SQLITE_NULL;
}
int64_t Rows::integer(int column) const { return sqlite3_column_int64(statement_, column); }
double Rows::real(int column) const { return sqlite3_column_double(statement_, column); }

std::string_view Rows::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {data, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

Database::Database(std::string path, Open mode)
    : path_(std::move(path)), connection_(nullptr, sqlite3_close) {
  // SQLite gives names such as :memory: and file:x a meaning, and none to absolute paths.
  const std::string absolute = (std::filesystem::current_path() / path_).string();
  sqlite3* connection = nullptr;
  const int code = sqlite3_open_v2(
      absolute.c_str(), &connection,
      SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (mode == Open::kNew ? SQLITE_OPEN_CREATE : 0),
      nullptr);
  connection_.reset(connection);
  check(code);
  sqlite3_busy_timeout(connection, kBusyWaitMs);
  sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
}

void Database::check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return;
  std::string reason = sqlite3_errmsg(connection_.get());
  const int system_code = sqlite3_system_errno(connection_.get());
  if (code == SQLITE_NOTADB) throw ForeignFile(path_);
  if (code == SQLITE_CORRUPT) reason = "the file is damaged; restore it from a backup";
  if ((code == SQLITE_CANTOPEN || code == SQLITE_IOERR) && system_code != 0) {
    reason += ": " + std::generic_category().message(system_code);
  }
  throw Error(printable(fmt::format("{}: {}", path_, reason)));
}

void Database::script(const std::string& sql) {
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

sqlite3_stmt* Database::prepared(const std::string& sql) {
  for (auto [copy, end] = statements_.equal_range(sql); copy != end; ++copy) {
    if (sqlite3_stmt_busy(copy->second.get()) == 0) return copy->second.get();
  }
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr));
  statements_.emplace(sql, Statement(statement, sqlite3_finalize));
  return statement;
}

bool Database::try_journal_mode(const std::string& mode) {
  std::string now;
  const auto keep = [](void* into, int /*columns*/, char** values, char** /*names*/) {
    *static_cast<std::string*>(into) = values[0];
    return 0;
  };
  const std::string sql = "PRAGMA journal_mode = " + mode;
  const int code = sqlite3_exec(connection_.get(), sql.c_str(), keep, &now, nullptr);
  if (code != SQLITE_BUSY) check(code);
  return code == SQLITE_OK && now == mode;
}

void Database::roll_back() noexcept {
  if (sqlite3_get_autocommit(connection_.get()) != 0) return;
  sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

}  // namespace sketchdb
