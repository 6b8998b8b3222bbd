// A reader's view of a file: one moment, however much the writer commits meanwhile.
#pragma once

#include "store/tables.h"

namespace sketchdb {

class Snapshot {
 public:
  explicit Snapshot(const std::string& path)
      : database_(path, Database::Open::kExisting),
        transaction_(database_, Transaction::Kind::kRead),
        tables_(database_),
        state_(tables_.state()) {}

  const Schema& schema() const { return tables_.schema(); }
  const Calendar& calendar() const { return tables_.calendar(); }
  const State& state() const { return state_; }
  Tables& tables() { return tables_; }
  Database& database() { return database_; }

 private:
  Database database_;
  Transaction transaction_;
  Tables tables_;
  State state_;
};

}  // namespace sketchdb
