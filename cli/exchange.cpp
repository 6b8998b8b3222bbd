#include "cli/exchange.h"

#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <cctype>

#include "model/insist.h"
#include "model/text.h"
#include "model/value.h"

namespace sketchdb {
namespace {

[[noreturn]] void refuse_system(const SketchSpec& sketch, const std::string& system) {
  std::vector<std::string> systems;
  std::vector<std::string_view> travelling;
  for (const Kind& kind : kinds()) {
    if (kind.system.empty()) continue;
    if (std::ranges::count(systems, kind.system) == 0) systems.emplace_back(kind.system);
    if (kind.system != system) continue;
    travelling.push_back(kind.name);
    insist(kind.name != sketch.kind->name,
           "{} hashes values as {} does, and {} has another hash, so a value on both sides would "
           "count twice; in a new file, declare the column as {}",
           quote(sketch.name()), sketch.kind->system, system,
           printable(kind.hash.empty() ? sketch.name() + ", without hash="
                                       : fmt::format("{}:hash={}", sketch.name(), system)));
  }
  insist(!travelling.empty(), "unknown system {}; {}", quote(system), suggest(system, systems));
  throw UsageError(fmt::format("{} has no form in {}, which takes only {} sketches",
                               quote(sketch.name()), system, fmt::join(travelling, ", ")));
}

const unsigned char* unsigned_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

std::string from_hex(std::string_view digits) {
  require(digits.size() % 2 == 0, "its hex digits are cut short");
  try {
    return boost::algorithm::unhex(std::string(digits));
  } catch (const boost::algorithm::hex_decode_error&) {
    throw Error("it starts with \\x but is not hex");
  }
}

std::string from_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                   unsigned_bytes(text), static_cast<int>(text.size()));
  require(size > 0, "it is text, but neither base64 nor hex after \\x");
  bytes.resize(static_cast<size_t>(size - (text.ends_with("==")  ? 2
                                           : text.ends_with('=') ? 1
                                                                 : 0)));
  return bytes;
}

}  // namespace

size_t exchanged_sketch(const Schema& schema, std::string_view text,
                        const std::optional<std::string>& system) {
  const SketchSpec given = SketchSpec::parse(text);
  const std::string name = given.name();
  std::vector<std::string> names;
  names.reserve(schema.sketches.size());
  for (const SketchSpec& sketch : schema.sketches) names.push_back(sketch.name());
  const std::optional<size_t> place = schema.find_sketch(name);
  insist(place.has_value(), "the file has no sketch {}; {}", quote(name),
         names.empty() ? "add it with `sketchdb alter`" : suggest(name, names));
  const SketchSpec& sketch = schema.sketches[*place];
  if (!given.kind->hash.empty() && given.kind != sketch.kind)
    refuse_system(sketch, std::string(given.kind->system));
  const std::vector<std::string> parts = split(text, ':');
  insist(given.size == sketch.size || parts.size() < 3 || !parse_int(parts[2]),
         "the column is {}, and its size cannot change", quote(sketch.text()));
  const std::string wanted = system.value_or(
      std::string(sketch.kind->system.empty() ? kDataSketches : sketch.kind->system));
  if (wanted.empty() || wanted != sketch.kind->system) refuse_system(sketch, wanted);
  insist(sketch.kind->reads != Reads::kIdentity || schema.salt_fingerprint.empty(),
         "{} is salted, so no other system shares its hash and a value on both sides would count "
         "twice; declare it in a file without a salt",
         quote(name));
  return *place;
}

std::string as_hex(std::string_view bytes) {
  return fmt::format("\\x{:02x}",
                     fmt::join(unsigned_bytes(bytes), unsigned_bytes(bytes) + bytes.size(), ""));
}

std::string as_base64(std::string_view bytes) {
  std::string text(bytes.size() / 3 * 4 + 5, '\0');
  text.resize(
      static_cast<size_t>(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                                          unsigned_bytes(bytes), static_cast<int>(bytes.size()))));
  return text;
}

std::string as_bytes(std::string input) {
  const auto is_space = [](unsigned char c) { return std::isspace(c) != 0; };
  const auto is_text = [&](unsigned char c) { return std::isprint(c) != 0 || is_space(c); };
  if (!std::ranges::all_of(input, is_text)) return input;
  std::erase_if(input, [&](char c) { return c == '"' || is_space(static_cast<unsigned char>(c)); });
  require(!input.empty(), "it is empty");
  if (input.starts_with("\\x")) return from_hex(std::string_view(input).substr(2));

  const bool hex =
      std::ranges::all_of(input, [](unsigned char c) { return std::isxdigit(c) != 0; });
  return hex ? from_hex(input) : from_base64(input);
}

}  // namespace sketchdb
