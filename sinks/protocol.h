// The JSON that a receiver answers with, written and read. docs/protocol.md describes it.
#pragma once

#include "model/batch.h"

namespace sketchdb {

constexpr size_t kStreamsPerPage = 200;
constexpr const char* kEpochHeader = "Sketchdb-Epoch";
constexpr const char* kNoteHeader = "Sketchdb-Note";

std::string error_json(std::string_view message);
std::string receipt_json(const Receipt& receipt);
std::string positions_json(const std::vector<Stream>& streams);
std::string schema_json(const Schema& schema);

// Nothing if the body is not what a receiver sends.
std::optional<std::string> read_error_json(std::string_view body);
std::optional<Receipt> read_receipt_json(std::string_view body);
std::optional<std::vector<Stream>> read_positions_json(std::string_view body);
std::optional<Schema> read_schema_json(std::string_view body);

}  // namespace sketchdb
