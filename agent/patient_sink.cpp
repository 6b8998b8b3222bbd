#include "agent/patient_sink.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

namespace sketchdb {
namespace {

using Timer = std::chrono::steady_clock;

constexpr std::chrono::seconds kRetryInterval{1};

// A commit can fail in its last sync and yet be there.
bool has_it_already(const Batch& batch, const Receipt& receipt) {
  return std::ranges::equal(batch.ranges, receipt.standing,
                            [](const Range& range, const Stream& stream) {
                              return range.to.offset == stream.position.offset;
                            });
}

}  // namespace

// A sink uses up the cells that it is given, whether or not it succeeds.
Batch PatientSink::copy_of(const Batch& batch) const {
  Batch copy{{}, batch.ranges, batch.gaps, batch.lookalikes};
  const CellMaker maker(schema_, 0, 0);
  for (const Cell& cell : batch.cells)
    copy.cells.emplace_back(maker.cell(cell.bucket, cell.tuple)).merge(cell);
  return copy;
}

Receipt PatientSink::take(Batch batch) {
  for (Cell& cell : batch.cells) cell.trim();
  for (;;) {
    const Timer::time_point start = Timer::now();
    const bool last_chance = stop_;
    try {
      Receipt receipt = sink_.take(copy_of(batch));
      metrics_.count_flush(std::chrono::duration<double>(Timer::now() - start).count());
      if (metrics_.store_blocked.exchange(false)) {
        log_.say("commits work again, and reading goes on");
        receipt.taken = receipt.taken || has_it_already(batch, receipt);
      }
      return receipt;
    } catch (const Error& error) {
      if (last_chance) throw;
      ++metrics_.store_errors;
      const std::string line =
          fmt::format("{}; reading waits until the commit succeeds", error.what());
      if (!metrics_.store_blocked.exchange(true)) log_.say(line);
      std::this_thread::sleep_for(kRetryInterval);
    }
  }
}

}  // namespace sketchdb
