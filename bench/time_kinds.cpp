// Times every kind of sketch as bench/jmh/Kinds.java times DataSketches', on the same items. Each
// line has the kind, the items, ns for an update, ns for a merge, bytes, and bytes once packed.
// Usage: time_kinds [KIND]

#include <fmt/format.h>

#include <cmath>
#include <ctime>

#include "model/cell_codec.h"
#include "sketches/keys.h"

namespace sketchdb {
namespace {

constexpr size_t kParts = 8;
constexpr size_t kRun = 256;
constexpr int kRounds = 3;
constexpr double kRoundSeconds = 0.3;

// Addresses that nearly all differ, skewed paths for the kinds that count keys, and long-tailed
// numbers.
class Items {
 public:
  Items(const Kind& kind, size_t count, size_t part) : items_(count) {
    const bool skewed = kind.name == "topk" || kind.name == "frequency";
    text_.reserve(16 * count + kKeyPadding);
    for (size_t i = 0; i < count; ++i) {
      const uint64_t random = scramble(part * count + i + 1);
      const auto byte = [&](unsigned place) { return random >> 8 * place & 255U; };
      const size_t start = text_.size();
      if (kind.reads == Reads::kNumber) {
        items_[i].number = std::exp(static_cast<double>(random >> 11U) * 0x1p-50);
      } else if (skewed) {
        fmt::format_to(std::back_inserter(text_), "/page/{}",
                       (random & 0xffffU) >> (random >> 60U));
      } else {
        fmt::format_to(std::back_inserter(text_), "{}.{}.{}.{}", byte(0), byte(1), byte(2),
                       byte(3));
      }
      items_[i].text = items_[i].identity = std::string_view(text_).substr(start);
    }
    text_.append(kKeyPadding, ' ');
  }

  std::unique_ptr<Sketch> sketched(const Kind& kind, const CellMaker& maker) const {
    std::unique_ptr<Sketch> sketch = maker.sketch(0);
    std::array<Sketch*, kRun> targets{};
    targets.fill(sketch.get());
    for (size_t at = 0; at < items_.size(); at += kRun)
      kind.fold({{targets.data(), std::min(kRun, items_.size() - at)}, &items_[at]});
    sketch->trim();
    return sketch;
  }

 private:
  std::string text_;
  std::vector<Item> items_;
};

size_t written_size(const Sketch& sketch) {
  std::string bytes;
  ByteWriter out(bytes);
  sketch.write(out);
  return bytes.size();
}

// In the best round, by the CPU's time.
template <typename Work>
double nanoseconds_for(Work work) {
  double best = INFINITY;
  for (int round = 0; round < kRounds; ++round) {
    const std::clock_t start = std::clock();
    double seconds = 0;
    size_t done = 0;
    while (seconds < kRoundSeconds) {
      for (size_t more = 1 + done / 8; more > 0; --more, ++done) work();
      seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    }
    best = std::min(best, 1e9 * seconds / static_cast<double>(done));
  }
  return best;
}

void time_kind(const Kind& kind, size_t count) {
  Schema schema;
  schema.sketches = {
      {"value", &kind, kind.name == "bloom" ? static_cast<int>(count) : kind.size.usual, {}}};
  const CellMaker maker(schema, 0, 1);
  const Items items(kind, count, 0);
  const double update = nanoseconds_for([&] { written_size(*items.sketched(kind, maker)); });

  std::vector<std::unique_ptr<Sketch>> parts(kParts);
  for (size_t part = 0; part < kParts; ++part)
    parts[part] = Items(kind, count, part).sketched(kind, maker);
  const double merge = nanoseconds_for([&] {
    const std::unique_ptr<Sketch> all = maker.sketch(0);
    for (const auto& part : parts) all->merge(*part);
    all->trim();
    written_size(*all);
  });

  Cell cell = maker.cell({}, {});
  cell.slots[0].sketch = std::move(parts[0]);
  fmt::print("{}{}{} {} {:.2f} {:.1f} {} {}\n", kind.name,
             kind.hash.empty() ? "" : ":hash=", kind.hash, count,
             update / static_cast<double>(count), merge / kParts,
             written_size(*cell.slots[0].sketch), CellCodec().encode(cell, schema).size());
}

}  // namespace
}  // namespace sketchdb

int main(int argc, char** argv) try {
  for (const sketchdb::Kind& kind : sketchdb::kinds()) {
    if (argc > 1 && kind.name != argv[1]) continue;
    for (const size_t count : {500U, 3'000'000U}) sketchdb::time_kind(kind, count);
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
