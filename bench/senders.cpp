// Simulated edges. Each ships batches of 15 cells, dated now, over a connection of its own.
//
// Usage: senders URL LOG SENDERS INTERVAL_MS SECONDS EVENTS_PER_BATCH. An interval of 0 ships as
// fast as the centre takes. Prints JSON: what was taken, and how long a batch waited for its reply.

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "agent/worker.h"
#include "model/schema_yaml.h"
#include "sinks/upstream.h"

namespace sketchdb {
namespace {

using Timer = std::chrono::steady_clock;

constexpr size_t kSamples = 200;

// Batches of the log's events, which must all lie in one minute.
std::vector<Batch> fold_samples(const Schema& schema, const std::string& path, size_t events) {
  const Calendar calendar(schema.timezone);
  const WorkerOptions options;
  Worker worker(schema, calendar, options);
  std::ifstream log(path);
  std::vector<Batch> samples(kSamples);
  for (Batch& sample : samples) {
    std::string lines;
    std::string line;
    for (size_t i = 0; i < events && std::getline(log, line); ++i) lines += line + '\n';
    const size_t size = lines.size();
    lines.append(kParserPadding, '\n');
    Chunk chunk;
    chunk.lines = {lines.data(), size};
    chunk.origin = std::make_shared<Origin>();
    CellTable table(CellMaker(schema, 0, xxh3(lines)));
    require(worker.fold(chunk, table).tally.accepted == events, "the log is too short");
    sample.cells = table.release();
  }
  return samples;
}

struct Sample {
  Parcel parcel;
  uint64_t cells = 0;
};

struct Sender {
  uint64_t batches = 0;
  uint64_t cells = 0;
  std::vector<double> waits;
};

void ship(const Server& server, const std::vector<Sample>& samples, size_t number,
          Timer::time_point first, Timer::duration interval, Timer::time_point end,
          Sender& sender) {
  ShippingFigures figures;
  Upstream upstream(server, figures, {});
  const std::string name = fmt::format("edge-{}", number);
  const std::string file = new_stream_name(name + "/file");
  const std::string outbox = new_stream_name("outbox:" + name);
  for (Timer::time_point due = first; std::max(due, Timer::now()) < end; due += interval) {
    std::this_thread::sleep_until(due);
    const uint64_t sent = sender.batches;
    const Sample& sample = samples[(number * 7 + sent) % samples.size()];
    Parcel parcel = sample.parcel;
    parcel.sender = name;
    // As much as a real edge's position, whose marks the centre has to write back each time.
    constexpr size_t kMarks = 4000;
    parcel.ranges = {
        {file,
         sent,
         {sent + 1, "8 bytes.", "sixteen bytes...", std::string(sent == 0 ? kMarks : 0, 'm')},
         sent == 0 ? 0 : kMarks},
        {outbox, sent, {sent + 1, {}, std::to_string(xxh3(file, sent)), {}}}};
    const Timer::time_point start = Timer::now();
    require(upstream.send(parcel).taken, "a batch was refused");
    sender.waits.push_back(std::chrono::duration<double>(Timer::now() - start).count());
    ++sender.batches;
    sender.cells += sample.cells;
  }
}

void run(char** arguments) {
  Server server;
  server.url = arguments[1];
  const size_t count = std::stoul(arguments[3]);
  const Timer::duration interval = std::chrono::milliseconds(std::stoul(arguments[4]));
  const size_t events = std::stoul(arguments[6]);
  ShippingFigures figures;
  const Schema schema = Upstream(server, figures, {}).schema();
  std::vector<Sample> samples;
  for (Batch& batch : fold_samples(schema, arguments[2], events)) {
    const Time now = system_time();
    for (Cell& cell : batch.cells) cell.times = {now, now + 1};
    samples.push_back({Parcel::of(batch, "", write_header(schema)), batch.cells.size()});
  }

  std::vector<Sender> senders(count);
  const Timer::time_point start = Timer::now();
  const Timer::time_point end = start + std::chrono::seconds(std::stoul(arguments[5]));
  {
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (size_t i = 0; i < count; ++i)
      threads.emplace_back([&, i] {
        ship(server, samples, i, start + interval * i / count, interval, end, senders[i]);
      });
  }
  const double seconds = std::chrono::duration<double>(Timer::now() - start).count();
  Sender all;
  for (const Sender& one : senders) {
    all.batches += one.batches;
    all.cells += one.cells;
    all.waits.insert(all.waits.end(), one.waits.begin(), one.waits.end());
  }
  std::ranges::sort(all.waits);
  fmt::print(R"({{"seconds": {}, "batches": {}, "cells": {}, "median": {}, "p99": {}}})"
             "\n",
             seconds, all.batches, all.cells, all.waits[all.waits.size() / 2],
             all.waits[all.waits.size() * 99 / 100]);
}

}  // namespace
}  // namespace sketchdb

int main(int argc, char** argv) try {
  if (argc != 7)
    throw sketchdb::UsageError(
        "usage: senders URL LOG SENDERS INTERVAL_MS SECONDS EVENTS_PER_BATCH");
  sketchdb::run(argv);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
