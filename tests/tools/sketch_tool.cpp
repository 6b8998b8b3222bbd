// Drives one sketch for tests/sketches/test_datasketches.py. Usage: sketch_tool KIND SIZE < LINES
//
//   key HEX WEIGHT    adds these bytes
//   number VALUE      adds a number
//   merge HEX         merges a stored sketch
//   write             prints the stored bytes in hex
//   count             prints a distinct count: value, lower, upper
//   quantile PERCENT  prints value, lower, upper

#include <iostream>

#include "tests/sketches/helpers.h"

namespace sketchdb::test {
namespace {

std::string next_word() {
  std::string word;
  std::cin >> word;
  return word;
}

std::string next_bytes() {
  const std::string text = next_word();
  std::string bytes;
  for (size_t i = 0; i < text.size(); i += 2)
    bytes += static_cast<char>(std::stoi(text.substr(i, 2), nullptr, 16));
  return bytes;
}

void print(const Interval& interval) {
  std::cout << interval.value << ' ' << interval.lower << ' ' << interval.upper << '\n';
}

void obey(const std::string& command, Tested& sketch) {
  if (command == "key") {
    const std::string key = next_bytes();
    sketch.add(key, std::stod(next_word()));
  } else if (command == "number") {
    sketch.add(std::stod(next_word()));
  } else if (command == "merge") {
    sketch->merge(*sketch.loaded_from(next_bytes()));
  } else if (command == "write") {
    std::cout << hex(sketch.bytes()) << '\n';
  } else if (command == "count") {
    print(sketch.ask(kDistinct));
  } else if (command == "quantile") {
    print(sketch.quantile(std::stoull(next_word()), 100));
  } else {
    throw Error("unknown command: " + command);
  }
}

}  // namespace
}  // namespace sketchdb::test

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  std::ios::sync_with_stdio(false);
  std::cout.precision(17);
  sketchdb::test::Tested sketch(argv[1], std::stoi(argv[2]));
  for (std::string command; std::cin >> command;) sketchdb::test::obey(command, sketch);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
