#include "agent/patient_sink.h"

#include <fmt/format.h>

#include <thread>

namespace sketchdb {
namespace {

using Timer = std::chrono::steady_clock;

constexpr std::chrono::seconds kRetryInterval{1};

}  // namespace

Receipt PatientSink::take(Batch batch) {
  for (Cell& cell : batch.cells) cell.trim();
  for (bool retried = false;; retried = true) {
    const Timer::time_point start = Timer::now();
    const bool last_chance = stop_;
    try {
      Receipt receipt = sink_.take(copy_of(batch, schema_));
      metrics_.count_flush(start);
      if (metrics_.store_blocked.exchange(false))
        log_.say("commits work again, and reading goes on");
      // A commit can fail in its last sync and yet be there.
      if (retried && stands_at_ends(batch.ranges, receipt.standing)) receipt.taken = true;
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
