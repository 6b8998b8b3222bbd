#include "sinks/protocol.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <boost/algorithm/hex.hpp>

#include "model/schema_yaml.h"
#include "model/text.h"

namespace sketchdb {
namespace {

using Json = simdjson::dom::element;

std::string streams_json(const std::vector<Stream>& streams) {
  return json_list(streams, ",\n  ", [](const Stream& stream) {
    using boost::algorithm::hex_lower;
    const Position& at = stream.position;
    return fmt::format(
        R"({{"stream": {}, "offset": {}, "family": "{}", "digest": "{}", "marks": "{}"}})",
        json_string(stream.name), at.offset, hex_lower(at.family), hex_lower(at.digest),
        hex_lower(at.marks));
  });
}

std::string text_at(Json json, const char* key) {
  return std::string(json[key].get_string().value());
}

std::vector<Stream> read_streams(Json json) {
  using boost::algorithm::unhex;
  std::vector<Stream> streams;
  const simdjson::dom::array list = json["positions"].get_array().value();
  for (const Json one : list) {
    streams.push_back({text_at(one, "stream"),
                       {one["offset"].get_uint64().value(), unhex(text_at(one, "family")),
                        unhex(text_at(one, "digest")), unhex(text_at(one, "marks"))}});
  }
  return streams;
}

template <typename Read>
auto read_json(std::string_view body, Read read) -> std::optional<decltype(read(Json()))> try {
  simdjson::dom::parser parser;
  return read(parser.parse(body.data(), body.size()).value());
} catch (const simdjson::simdjson_error&) {
  return std::nullopt;
} catch (const boost::algorithm::hex_decode_error&) {
  return std::nullopt;
}

}  // namespace

std::string error_json(std::string_view message) {
  return fmt::format("{{\"error\": {}}}\n", json_string(message));
}

std::string receipt_json(const Receipt& receipt) {
  return fmt::format("{{\"taken\": {}, \"positions\": {}}}\n", receipt.taken,
                     streams_json(receipt.standing));
}

std::string positions_json(const std::vector<Stream>& streams) {
  return fmt::format("{{\"positions\": {}}}\n", streams_json(streams));
}

std::string schema_json(const Schema& schema) {
  const auto text_of = [](const auto& item) { return json_string(item.text()); };
  return fmt::format(
      "{{\"timezone\": {}, \"dims\": {}, \"tiers\": {},\n \"sketches\": {},\n \"header\": {}}}\n",
      json_string(schema.timezone), json_list(schema.dims, ", ", json_string),
      json_list(schema.tiers, ", ", text_of), json_list(schema.sketches, ", ", text_of),
      json_string(write_header(schema)));
}

std::optional<std::string> read_error_json(std::string_view body) {
  return read_json(body, [](Json json) { return text_at(json, "error"); });
}

std::optional<Receipt> read_receipt_json(std::string_view body) {
  return read_json(body, [](Json json) {
    Receipt receipt;
    receipt.taken = json["taken"].get_bool().value();
    receipt.standing = read_streams(json);
    return receipt;
  });
}

std::optional<std::vector<Stream>> read_positions_json(std::string_view body) {
  return read_json(body, read_streams);
}

std::optional<Schema> read_schema_json(std::string_view body) {
  return read_json(body, [](Json json) { return read_header(text_at(json, "header")); });
}

}  // namespace sketchdb
