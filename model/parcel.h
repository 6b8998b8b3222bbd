// A parcel: a batch as it is queued and shipped. Its cells stay packed, so that its ranges can be
// read and mended without them. docs/protocol.md draws the bytes.
#pragma once

#include "model/batch.h"
#include "model/calendar.h"

namespace sketchdb {

constexpr uint32_t kParcelVersion = 1;
constexpr size_t kLargestParcel = 64'000'000;
constexpr size_t kLargestParcelContent = 256'000'000;

// The parcel is sound, but of a version or schema that cannot be merged here.
class Mismatch : public Error {
 public:
  using Error::Error;
};

struct Parcel {
  std::string sender;
  std::string header;  // Of the schema that the cells were made with.
  std::vector<Range> ranges;
  std::vector<Gap> gaps;
  std::map<std::string, std::string> lookalikes;
  std::string cells;

  // Trims the batch's cells.
  static Parcel of(Batch& batch, std::string sender, std::string header);

  // Compressed and checksummed.
  std::string encode() const;
  // Throws Error, naming the field at fault.
  static Parcel decode(std::string_view bytes);
};

// Throws UsageError unless an agent can have this name.
void check_sender_name(std::string_view name);

// Turns parcels into batches of one schema. One thread at a time.
class ParcelReader {
 public:
  // `schema` must outlive it.
  explicit ParcelReader(const Schema& schema) : schema_(schema), calendar_(schema.timezone) {}

  struct Read {
    Batch batch;
    size_t memory = 0;
    std::vector<std::string> ignored_sketches;  // The sender has them, and the schema does not.
  };

  // Throws Mismatch, or Error on impossible cells; both name the field at fault.
  Read read(Parcel parcel);

 private:
  struct Fit {
    std::vector<std::optional<size_t>> places;  // For each of the sender's sketches, ours.
    std::vector<std::string> ignored;
  };

  const Fit& fit_of(const std::string& header);
  Cell read_cell(ByteReader& in, const Fit& fit, const CellMaker& maker);
  void check_tuple(std::string_view tuple) const;

  const Schema& schema_;
  Calendar calendar_;
  Span bucket_;                      // Of the last cell.
  std::map<std::string, Fit> fits_;  // By header, since reading one costs more than a batch.
};

}  // namespace sketchdb
