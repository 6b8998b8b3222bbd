#include "include/sketchdb/writer.h"

#include <cassert>

#include "agent/worker.h"
#include "library/record_builder.h"
#include "model/insist.h"
#include "model/salt.h"
#include "model/schema_yaml.h"
#include "store/store.h"

namespace sketchdb {
namespace {

// Events come as keys and values, whatever kind of line the file was made for.
Schema reading_of(Schema schema, const std::string& salt_file) {
  schema.set_format("ndjson");
  schema.envelope.clear();
  schema.time_field = "\x01time";  // No field is read from this key.
  schema.time_format = "epoch_us";
  Salt::from_file(salt_file).unlock(schema);
  return schema;
}

}  // namespace

void create(const std::string& path, std::string_view schema, const std::string& salt_file) {
  const Yaml root = Yaml::parse(std::string(schema), "schema");
  Schema wanted = read_schema(root.find("schema").value_or(root));
  wanted.salt_fingerprint = Salt::from_file(salt_file).fingerprint;
  Store::create(path, ready_to_read(std::move(wanted)));
}

// The pipeline's worker and store, driven by the caller's thread.
class Writer::Impl {
 public:
  Impl(const std::string& path, const WriterOptions& options)
      : store_(path, system_time),
        schema_(reading_of(store_.schema(), options.salt_file)),
        calendar_(schema_.timezone),
        worker_options_{[this] { return now_; }, false, {}},
        worker_(schema_, calendar_, worker_options_),
        builder_(worker_.keys(), options.ignore_unknown_keys),
        cells_(CellMaker(schema_, 0, tables_made_)),
        budget_(options.memory) {}
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  ~Impl() {
    try {
      flush();
      store_.settle();
    } catch (...) {  // NOLINT(bugprone-empty-catch): the header says to call flush() first.
    }
  }

  void add(Time time, std::span<const KeyValue> event) {
    // The worker would reject such a time, but too late to tell this caller.
    if (time < 0 || time > now_ + kDay) [[unlikely]] {
      now_ = std::max(now_, system_time());
      insist(time >= 0, "the event's time is before 1970");
      insist(time <= now_ + kDay, "the event's time is over a day ahead of this machine's clock");
    }
    if (builder_.records().full()) fold();
    if (commit_is_due_) commit();
    try {
      builder_.add(time, event);
    } catch (...) {
      fold();  // Drops what there is of this event.
      throw;
    }
  }

  Flushed flush() {
    fold();
    commit();
    return std::exchange(flushed_, {});
  }

  uint64_t merge(const std::vector<std::string>& paths) {
    uint64_t events = 0;
    for (const MergeReport& report : store_.merge(paths))
      events += report.covered ? 0 : report.events;
    return events;
  }

 private:
  void fold() {
    const Tally tally = worker_.fold(builder_.records(), cells_).tally;
    assert(tally.rejected() == 0);
    builder_.records().clear();
    commit_is_due_ = cells_.memory() >= budget_;
    folded_ += tally.accepted;
    flushed_.skipped += tally.filtered;
    for (const auto& [name, field] : tally.fields) {
      if (field.bad > 0) flushed_.bad_values[name] += field.bad;
    }
  }

  void commit() {
    if (unstored_) store_unstored();
    commit_is_due_ = false;
    if (folded_ == stored_) return;
    unstored_ = Batch{cells_.release(), {{stream_, stored_, {folded_, {}, {}, {}}}}, {}, {}};
    const size_t events_per_cell = (folded_ - stored_) / (unstored_->cells.size() + 1);
    cells_ = CellTable(CellMaker(schema_, 0, ++tables_made_, events_per_cell));
    store_unstored();
  }

  // A batch is tried unchanged until it is stored, because a commit can fail in its last sync and
  // yet be there.
  void store_unstored() {
    Batch& batch = unstored_.value();  // NOLINT(bugprone-unchecked-optional-access)
    const Receipt receipt = store_.commit(copy_of(batch, schema_));
    if (!receipt.taken && !stands_at_ends(batch.ranges, receipt.standing))
      throw Error("the file has lost what this writer committed; open it again");
    flushed_.events += batch.ranges[0].to.offset - stored_;
    flushed_.overflowed += receipt.overflowed;
    flushed_.expired += receipt.expired;
    stored_ = batch.ranges[0].to.offset;
    unstored_.reset();
  }

  Store store_;
  const Schema schema_;
  const Calendar calendar_;
  Time now_ = system_time();  // Never goes back, so a time that passed once always will.
  const WorkerOptions worker_options_;
  Worker worker_;
  RecordBuilder builder_;
  uint64_t tables_made_ = 1;
  CellTable cells_;
  const size_t budget_;
  bool commit_is_due_ = false;

  // Its offsets count events. They cannot be read again, so each writer has a stream of its own.
  const std::string stream_ = new_stream_name("library");
  uint64_t folded_ = 0;
  uint64_t stored_ = 0;
  std::optional<Batch> unstored_;
  Flushed flushed_;
};

Writer::Writer(const std::string& path, const WriterOptions& options)
    : impl_(std::make_unique<Impl>(path, options)) {}
Writer::Writer(Writer&&) noexcept = default;
Writer& Writer::operator=(Writer&&) noexcept = default;
Writer::~Writer() = default;

void Writer::add(TimePoint time, std::span<const KeyValue> event) {
  impl_->add(std::chrono::floor<std::chrono::microseconds>(time.time_since_epoch()).count(), event);
}

Flushed Writer::flush() { return impl_->flush(); }

uint64_t Writer::merge(const std::vector<std::string>& paths) { return impl_->merge(paths); }

}  // namespace sketchdb
