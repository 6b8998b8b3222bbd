// Damaged and foreign files are reported, and never answered from.
#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>

#include "query/render.h"
#include "store/backup.h"
#include "tests/support/sample_file.h"

namespace sketchdb::sample {
namespace {

const Time kNoon = at("2026-06-01 12:00");
const std::string kSql = "SELECT hour, service, count(*), sum(wait_ms), top(user) GROUP BY ALL";

struct Filled : Sample {
  Filled() {
    add({{kNoon + 5, "web", "200", "ann", 4}, {kNoon + kHour, "api", "200", "bob", 8}});
    add_gap({kNoon - kDay, kNoon - kHour});
    store().settle();
    close();
  }

  void edit(const std::string& sql) const {
    Database(path, Database::Open::kExisting).script("PRAGMA synchronous = OFF; " + sql);
  }

  // Flips one bit in the middle of a column, in the rows that `where` picks.
  void flip(const std::string& table, const std::string& column, const std::string& where) const {
    Database database(path, Database::Open::kExisting);
    database.script("PRAGMA synchronous = OFF");
    const std::string from = " FROM " + table + " WHERE " + where;
    const std::string update = "UPDATE " + table + " SET " + column + " = ? WHERE rowid = ?";
    const int64_t row = database.integer("SELECT rowid" + from);
    REQUIRE(row > 0);
    if (database.integer("SELECT typeof(" + column + ") = 'integer'" + from) == 1) {
      return database.run(update, database.integer("SELECT " + column + from) ^ 2, row);
    }
    std::string bytes;
    if (Rows rows = database.select("SELECT " + column + from); rows.next()) bytes = rows.bytes(0);
    bytes.at(bytes.size() / 2) ^= 2;
    database.run(update, bytes, row);
  }

  std::string query_failure() const {
    return failure_of([&] { query(kSql); });
  }

  // What `check` would print first.
  std::string report() const {
    std::vector<std::string> found;
    const std::string failure = failure_of([&] { found = faults(); });
    return found.empty() ? failure : found[0];
  }
};

TEST_CASE("a flipped bit in any column of a cell is reported, with the cell") {
  for (const std::string column : {"start", "tuple", "width", "events", "first", "last",
                                   "head_checksum", "body_checksum", "body"}) {
    INFO(column);
    Filled file;
    file.flip("cells", column, "tier = 1");
    CHECK(has(file.query_failure(), "sample.sk: the hour cell of 2026-06-01 12:00"));
    CHECK(has(file.report(), "is damaged (wrong checksum); restore the file from a backup"));
  }
}

TEST_CASE("a damaged cell is neither added to nor merged") {
  Filled file;
  file.flip("cells", "body", "tier = 1");
  const std::string before = file.contents();
  CHECK(has(failure_of([&] { file.add({{kNoon}}); }), "damaged"));
  CHECK(file.contents() == before);
  Sample target;
  CHECK(has(failure_of([&] { target.store().merge({file.path}); }), "damaged"));
  CHECK(target.state().events == 0);
}

TEST_CASE("a flipped bit in the header, the state or a gap is reported") {
  for (const auto& [table, column, where, named] : std::vector<std::array<std::string, 4>>{
           {"meta", "value", "CAST(name AS TEXT) = 'header'", "its header is damaged"},
           {"meta", "checksum", "CAST(name AS TEXT) = 'header'", "its header is damaged"},
           {"meta", "value", "CAST(name AS TEXT) = 'state'", "its state is damaged"},
           {"meta", "name", "CAST(name AS TEXT) = 'state'", "its state is damaged"},
           {"gaps", "first", "1", "a gap is damaged"},
           {"gaps", "last", "1", "a gap is damaged"},
           {"gaps", "cause", "1", "a gap is damaged"},
       }) {
    INFO(table, ".", column);
    Filled file;
    file.flip(table, column, where);
    CHECK(has(file.query_failure(), named));
    CHECK(has(file.report(), named));
  }
}

TEST_CASE("a flipped bit in a position is reported, and no batch is judged by it") {
  for (const std::string column : {"name", "position", "family", "digest", "checksum", "marks"}) {
    INFO(column);
    Filled file;
    Batch batch;
    batch.ranges.push_back({"log", 0, {8, "family", "digest", "marks"}});
    file.store().commit(std::move(batch));
    file.close();
    file.flip("streams", column, "position = 8");
    CHECK(has(file.report(), "the position of"));
    if (column == "name") continue;
    Batch next;
    next.ranges.push_back({"log", 10, {20, {}, {}, {}}});
    CHECK(has(failure_of([&] { file.store().commit(std::move(next)); }), "'log' is damaged"));
  }
}

TEST_CASE("a missing cell or gap is reported") {
  for (const std::string tier : {"0", "1", "2"}) {
    Filled file;
    CHECK(file.report() == "");
    file.edit("DELETE FROM cells WHERE rowid = (SELECT min(rowid) FROM cells WHERE tier = " + tier +
              ")");
    CHECK(has(file.report(), "tier is damaged (cells are missing)"));
    file.edit("DELETE FROM cells WHERE tier = " + tier +
              "; DELETE FROM buckets WHERE tier = " + tier);
    CHECK(has(file.report(), "do not hold the same events as their children"));
  }
  Filled file;
  file.edit("DELETE FROM cells; DELETE FROM buckets");
  CHECK(file.report() == "the cells hold 0 events, and the file should hold 2");
  file.edit("DELETE FROM gaps");
  CHECK(has(file.query_failure(), "a gap is damaged (it is missing)"));
}

TEST_CASE("a flipped bit anywhere in the file is harmless or reported") {
  Filled file;
  const std::string right = render_json(file.query(kSql));
  const std::string bytes = read_small_file(file.path);
  std::fstream stream(file.path, std::ios::in | std::ios::out | std::ios::binary);
  const auto put = [&](size_t at, int byte) {
    stream.seekp(static_cast<std::streamoff>(at)).put(static_cast<char>(byte)).flush();
  };
  int refused = 0;
  for (size_t at = 100; at < bytes.size(); ++at) {
    if (bytes[at] == 0) continue;  // Most of each page is unused.
    INFO("byte ", at);
    put(at, bytes[at] ^ (1 << (at % 8)));
    std::string answer;
    if (!failure_of([&] { answer = render_json(file.query(kSql)); }).empty()) {
      ++refused;
    } else {
      CHECK(answer == right);
    }
    put(at, bytes[at]);
  }
  CHECK(refused > 500);
}

TEST_CASE("a file cut short is reported") {
  Filled file;
  std::filesystem::resize_file(file.path, std::filesystem::file_size(file.path) / 2);
  CHECK(has(file.query_failure(), "the file is damaged"));
}

TEST_CASE("a newer format is refused by readers and writers") {
  Filled file;
  file.edit("PRAGMA user_version = 2");
  const std::string bytes = read_small_file(file.path);
  CHECK(has(file.query_failure(), "its format is version 2 and this release reads 1; upgrade"));
  CHECK(has(failure_of([&] { file.store(); }), "version 2"));
  CHECK(read_small_file(file.path) == bytes);
  file.edit("PRAGMA user_version = 0");
  CHECK(has(file.query_failure(), "its format version is damaged"));
}

TEST_CASE("a foreign file is named as one, and left as it was") {
  const TemporaryFolder folder;
  Database(folder.path("other.db"), Database::Open::kNew).script("CREATE TABLE meta (name)");
  std::ofstream(folder.path("events.log")) << std::string(300, 'x') << "\n";
  std::ofstream(folder.path("empty")).flush();
  for (const char* name : {"other.db", "events.log", "empty"}) {
    const std::string path = folder.path(name);
    const std::string bytes = read_small_file(path);
    const std::string message = path + ": not a sketchdb file";
    CHECK(failure_of([&] { const Snapshot reader(path); }) == message);
    CHECK(failure_of([&] { const Store writer(path, system_time); }) == message);
    CHECK(failure_of([&] { back_up(path, folder.path("copy")); }) == message);
    CHECK(read_small_file(path) == bytes);
  }
  CHECK(has(failure_of([&] { const Store writer(folder.path("absent"), system_time); }),
            "No such file"));
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path("")), {}) == 3);
}

}  // namespace
}  // namespace sketchdb::sample
