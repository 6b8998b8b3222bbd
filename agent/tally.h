// What became of the lines that were read: lines = accepted + rejected + skipped.
#pragma once

#include <map>

#include "sources/formats/event_reader.h"

namespace sketchdb {

struct Tally {
  uint64_t accepted = 0;
  uint64_t blank = 0;  // With the partial lines that were joined to a later one.
  uint64_t filtered = 0;
  uint64_t stand_in_times = 0;  // Lines that took their message's time.
  std::array<uint64_t, kReasonNames.size()> reasons{};
  std::map<std::string, FieldTally> fields;
  std::map<std::string, std::string> lookalikes;

  uint64_t rejected() const;
  uint64_t skipped() const { return blank + filtered; }
  uint64_t lines() const { return accepted + rejected() + skipped(); }
  bool has_only_failures() const { return accepted == 0 && lines() > blank; }
  void add(const Tally& other);
};

struct Rejection {
  std::string input;
  uint64_t line = 0;  // From 1.
  Reason reason = Reason::kInvalidJson;
  std::string detail;
  std::string text;
  std::string message = {};  // Where the line came in one, its place, which says more than `line`.

  std::string_view reason_name() const { return kReasonNames[static_cast<size_t>(reason)]; }
};

}  // namespace sketchdb
