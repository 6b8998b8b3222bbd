// Turns Kafka's messages into lines. One thread at a time.
#pragma once

#include "model/calendar.h"
#include "sources/formats/event_reader.h"
#include "sources/kafka/bookmark.h"
#include "sources/source.h"

namespace sketchdb {

class MessageLines final : private LineHandler {
 public:
  // `schema` must outlive it.
  MessageLines(const Schema& schema, bool message_time);

  // Adds the message to the chunk's lines, which start at its space. Returns false if it is full.
  bool append(const rd_kafka_message_t& message, Chunk& chunk);

  // That of its last event, or else the record's own.
  Time event_time_of(const Record& record);

 private:
  // `text` as one line if it is one JSON record, however it is laid out; otherwise as it is.
  std::string_view as_lines(std::string_view text);

  void take(const Records& records) override;
  void reject(std::string_view /*line*/, Reason /*reason*/, std::string_view /*detail*/) override {}
  void blank() override {}

  bool is_json_;
  bool message_time_;
  Calendar calendar_;
  EventReader reader_;
  std::unique_ptr<Format> format_;
  std::string flat_;
  Time found_ = kStartOfTime;
};

}  // namespace sketchdb
