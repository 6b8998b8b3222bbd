// The batch rule, and the file as others meet it: writers, readers, copies.
#include <doctest/doctest.h>
#include <fcntl.h>

#include <atomic>
#include <filesystem>
#include <set>
#include <thread>

#include "store/backup.h"
#include "store/check.h"
#include "tests/support/sample_file.h"

namespace sketchdb::sample {
namespace {

namespace fs = std::filesystem;

const Time kNoon = at("2026-06-01 12:00");

Range range(const char* stream, uint64_t from, uint64_t to) {
  return {stream, from, {to, {}, {}, {}}};
}

Receipt offer(Sample& file, std::vector<Range> ranges) {
  Batch batch = batch_of(file.store().schema(), {{kNoon}});
  batch.ranges = std::move(ranges);
  batch.gaps.push_back({{0, 1}, "lost"});
  return file.store().commit(std::move(batch));
}

double count_in(Snapshot& file) {
  return std::get<Answer>(run_query(file, "SELECT count(*)", 0).rows[0][0]).interval.value;
}

std::set<std::string> names_in(const TemporaryFolder& folder) {
  std::set<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder.path("")))
    names.insert(entry.path().filename());
  return names;
}

// Bytes 18 and 19 are 2 in WAL mode, in which a reader must be able to write beside the file.
bool needs_nothing_beside_it(const std::string& path) {
  std::string header(20, '\0');
  File(path, O_RDONLY).read(header.data(), header.size());
  return header.ends_with("\1\1");
}

TEST_CASE("a batch is taken only if every range starts where its stream stands") {
  Sample file;
  REQUIRE(offer(file, {range("a", 0, 10), range("b", 0, 5)}).taken);
  const std::string before = file.contents();

  for (const std::vector<Range>& wrong : std::vector<std::vector<Range>>{
           {range("a", 0, 10)},
           {range("a", 5, 20)},
           {range("a", 11, 20)},
           {range("a", 10, 4)},
           {range("new", 3, 4)},
           {range("a", 10, 20), range("b", 4, 9)},
           {range("a", 10, 20), range("a", 10, 20)},
           {range("a", 10, 20), range("a", 21, 30)},
       }) {
    CHECK(!offer(file, wrong).taken);
    CHECK(file.contents() == before);
  }

  const Receipt refused = offer(file, {range("a", 10, 20), range("b", 0, 5), range("c", 0, 1)});
  REQUIRE(refused.standing.size() == 3);
  CHECK(refused.standing[1].name == "b");
  CHECK(refused.standing[0].position.offset == 10);
  CHECK(refused.standing[1].position.offset == 5);
  CHECK(refused.standing[2].position.offset == 0);

  file.close();
  CHECK(offer(file, {range("a", 10, 20), range("b", 5, 6), range("a", 20, 30)}).taken);
  CHECK(offer(file, {range("a", 30, 31)}).taken);
  CHECK(file.state().events == 3);
}

TEST_CASE("a commit that fails half way leaves no trace, and can be tried again") {
  Sample file;
  bool broken = true;
  Store store(file.path, [&] { return broken ? throw Error("no clock") : file.now; });
  const auto commit = [&] {
    Batch batch = batch_of(store.schema(), {{kNoon}});
    batch.ranges = {range("a", 0, 1)};
    return store.commit(std::move(batch));
  };
  const std::string before = file.contents();
  CHECK(failure_of(commit) == "no clock");
  CHECK(file.contents() == before);
  broken = false;
  CHECK(commit().taken);
  CHECK(file.exact("count(*)") == 1);
}

TEST_CASE("a second writer is told so, under any name for the file") {
  Sample file;
  file.add({{kNoon}});
  const std::string link = file.folder.path("link.sk");
  fs::create_symlink(file.path, link);
  for (const std::string& path : {file.path, link}) {
    CHECK(has(failure_of([&] { const Store second(path, system_time); }), "already has a writer"));
  }
  file.add({{kNoon}});
  file.close();
  CHECK(Store(link, system_time).state().events == 2);
}

TEST_CASE("a reader keeps its moment while the writer goes on") {
  Sample file;
  file.add({{kNoon}});
  Snapshot early(file.path);
  file.add({{kNoon}, {kNoon + 5 * kDay}});
  file.store().settle();
  CHECK(count_in(early) == 1);
  CHECK(check_file(early).faults.empty());
  CHECK(file.exact("count(*)") == 3);
}

TEST_CASE("readers see whole batches while writers come and go") {
  Sample file;
  std::atomic<bool> done = false;
  std::string failure;
  std::thread writer([&] {
    failure = failure_of([&] {
      for (int i = 0; i < 20; ++i) {
        file.add({{kNoon + i * 7 * kHour}, {kNoon, "api"}, {kNoon - i * kHour}});
        if (i % 5 == 4) file.close();
      }
    });
    done = true;
  });
  for (int last = 0; !done; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    Snapshot reader(file.path);
    const int count = static_cast<int>(count_in(reader));
    CHECK((count % 3 == 0 && count >= last));
    last = count;
  }
  writer.join();
  CHECK(failure == "");
  CHECK(file.exact("count(*)") == 60);
}

TEST_CASE("create and backup never overwrite") {
  Sample file;
  file.add({{kNoon}});
  const std::string notes = file.folder.path("notes");
  File(open(notes.c_str(), O_WRONLY | O_CREAT, 0600), notes).write("keep me");
  const std::string dangling = file.folder.path("dangling");
  fs::create_symlink("nowhere", dangling);
  for (const std::string& path : {file.path, notes, dangling}) {
    CHECK(has(failure_of([&] { Store::create(path, Shape().schema()); }), "already exists"));
    CHECK(has(failure_of([&] { back_up(file.path, path); }), "already exists"));
  }
  CHECK(read_small_file(notes) == "keep me");
  CHECK(file.exact("count(*)") == 1);
}

TEST_CASE("a new file takes nothing from the log of a deleted namesake") {
  Sample old;
  old.add({{kNoon}});
  const std::string path = old.folder.path("new.sk");
  fs::copy_file(old.path + "-wal", path + "-wal");
  Store::create(path, Shape().schema());
  CHECK(Snapshot(path).state().events == 0);
}

TEST_CASE("a closed file is one file, and reading it leaves nothing beside it") {
  Sample file;
  file.add({{kNoon}});
  CHECK(!needs_nothing_beside_it(file.path));
  file.close();
  CHECK(needs_nothing_beside_it(file.path));
  Snapshot reader(file.path);
  CHECK(count_in(reader) == 1);
  CHECK(names_in(file.folder) == std::set<std::string>{"sample.sk"});
}

TEST_CASE("a backup of a live file is one file with every commit, and as private as its source") {
  Sample file;
  fs::permissions(file.path, fs::perms::owner_read | fs::perms::owner_write);
  file.add({{kNoon}, {kNoon + kDay}});
  const TemporaryFolder elsewhere;
  const std::string copy = elsewhere.path("copy.sk");
  back_up(file.path, copy);
  file.add({{kNoon}});

  CHECK(needs_nothing_beside_it(copy));
  CHECK(fs::status(copy).permissions() == fs::status(file.path).permissions());
  Snapshot reader(copy);
  CHECK(count_in(reader) == 2);
  CHECK(check_file(reader).faults.empty());
  CHECK(check_file(reader).streams == 1);
  CHECK(names_in(elsewhere) == std::set<std::string>{"copy.sk"});
}

TEST_CASE("compact applies a shorter retention and gives the space back") {
  Sample file;
  std::vector<Event> events(2000);
  for (Time time = kNoon; Event & event : events) event.time = time += kMinute;
  file.add(events);
  file.close();
  const uintmax_t before = fs::file_size(file.path);
  file.store().alter(Shape{"1m:1h,1h:90d,1d:forever"}.schema());
  file.store().compact();
  file.close();
  CHECK(fs::file_size(file.path) < before / 2);
  CHECK(file.exact("count(*)") == 2000);
  CHECK(file.faults().empty());
}

}  // namespace
}  // namespace sketchdb::sample
