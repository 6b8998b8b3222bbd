#include "sources/formats/field_reader.h"

#include <fmt/format.h>

#include "model/text.h"
#include "model/value.h"
#include "sources/formats/find_any.h"
#include "sources/formats/format.h"
#include "sources/formats/url_parts.h"

namespace sketchdb {
namespace {

constexpr std::string_view kJoiner = " | ";

inline bool set_number(std::string_view raw, int shift, Item& item) {
  if (read_short_decimal(raw, shift, item.number)) return true;
  const Measurement number = parse_measurement(raw, shift);
  item.number = number.value;
  return number.state == Measurement::kPresent;
}

// A number is hashed as its 8 bytes.
template <typename Number>
void set_identity(Number value, Arena& arena, Item& item) {
  char* bytes = arena.allocate(sizeof value);
  item.identity = {bytes, store(bytes, value)};
}

template <typename Number>
void set_key(Number value, Arena& arena, Item& item) {
  set_identity(value, arena, item);
  char* text = arena.allocate(kKeyPadding);
  item.text = {text, fmt::format_to(text, "{}", value)};
}

inline bool set_int(std::string_view raw, bool as_key, Arena& arena, Item& item) {
  if (raw[0] != '0' && find_any<'.'>(raw) == raw.size() &&
      read_short_decimal(raw, 0, item.number)) {
    item.text = raw;
    if (as_key) set_identity(static_cast<int64_t>(item.number), arena, item);
    return true;
  }
  const std::optional<int64_t> value = parse_int(raw);
  if (!value) return false;
  item.number = static_cast<double>(*value);
  if (as_key) set_key(*value, arena, item);
  return true;
}

}  // namespace

RowTest::RowTest(const std::string& text, const Schema& schema)
    : condition_(text), values_(condition_.names().size()) {
  for (const std::string& name : condition_.names()) fields_.push_back(schema.place_of(name));
}

Outcomes RowTest::test(const Events& events, size_t row) {
  for (size_t i = 0; i < fields_.size(); ++i) values_[i] = events.fields[fields_[i]][row].text;
  return condition_.test(values_);
}

FieldReader::FieldReader(const Schema& schema, size_t place, FieldUse use,
                         const KeyPlacer& place_key)
    : field_(schema.fields[place]),
      place_(place),
      use_(use),
      shift_(field_.shift()),
      labelled_(schema.labels.contains(field_.name)),
      rewriter_(field_),
      condition_(field_.condition, schema),
      proxies_(schema.trusted_proxies) {
  if (labelled_) {
    sources_.push_back(FieldSource::fixed(schema.labels.at(field_.name)));
    return;
  }
  sources_.emplace_back(field_.from, schema, place, place_key);
  for (const std::string& more : field_.with) sources_.emplace_back(more, schema, place, place_key);
}

std::string_view FieldReader::joined(size_t row, Arena& arena) const {
  size_t size = 0;
  bool any = false;
  for (const Texts& part : parts_) {
    if (part[row] == kStructured) return kStructured;
    size += part[row].size() + kJoiner.size();
    any = any || !is_missing(part[row]);
  }
  if (!any) return {};
  char* const start = arena.allocate(size);
  char* end = start;
  for (const Texts& part : parts_) {
    if (!is_missing(part[row])) end += part[row].copy(end, part[row].size());
    end += kJoiner.copy(end, kJoiner.size());
  }
  return {start, end - kJoiner.size()};
}

// The parts are one chain of hops, the nearest last. Anyone can write the front of X-Forwarded-For,
// so it is believed only as far as trusted proxies vouch for it.
std::string_view FieldReader::client_address(size_t row, Arena& arena) {
  const std::string_view peer = parts_.back()[row];
  const auto other_than_ipv4 = [](SixteenBytes bytes) {
    return (bytes - '0' > 9) & (bytes != '.');
  };
  if (peer.size() > 1 && find_where(peer, other_than_ipv4) == peer.size() && peer.size() < 16 &&
      !proxies_.contains(peer))
    return peer;
  std::string_view client;
  for (auto part = parts_.rbegin(); part != parts_.rend(); ++part) {
    for (std::string_view hops = (*part)[row]; !is_missing(hops);) {
      const size_t comma = hops.rfind(',');
      const std::string_view hop = comma == hops.npos ? hops : trimmed(hops.substr(comma + 1));
      hops = comma == hops.npos ? std::string_view() : trimmed(hops.substr(0, comma));
      const std::string_view address = canonical_ip(hop, scratch_);
      if (is_missing(address) || address == "unknown")
        return client.empty() && address.empty() && !hop.empty() ? kStructured : client;
      client = address.data() == hop.data() ? address : arena.keep(address);
      if (!proxies_.contains(client)) return client;
    }
  }
  return client;
}

Texts FieldReader::gather(const RunOfRows& run) {
  const size_t count = run.events.size;
  parts_.clear();
  for (FieldSource& source : sources_) parts_.push_back(source.read(run, count));
  Texts texts = parts_[0];
  const auto replace = [&](auto with) {
    texts_.resize(Records::kMost);
    for (size_t row = 0; row < count; ++row) texts_[row] = with(row);
    texts = {texts_.data(), 1};
  };
  const auto change = [&](auto step) {
    replace([&](size_t row) {
      const std::string_view text = texts[row];
      return text == kStructured ? text : step(is_missing(text) ? std::string_view() : text);
    });
  };

  const bool address = field_.type == FieldType::kIp;
  if (parts_.size() > 1 && !address) replace([&](size_t row) { return joined(row, run.arena); });
  if (field_.part != Part::kWhole && !labelled_)
    change([&](std::string_view text) { return take_part(field_.part, text, run.arena); });
  if (!rewriter_.is_idle() && !labelled_)
    change([&](std::string_view text) { return rewriter_.rewrite(text); });
  if (address) {
    parts_[0] = texts;
    replace([&](size_t row) { return client_address(row, run.arena); });
  }
  return texts;
}

template <typename Convert>
void FieldReader::each(Texts texts, const RunOfRows& run, Convert convert) {
  tally_.present += run.events.size;
  const std::string_view* next = texts.first;
  for (Item& item : std::span(run.events.fields[place_]).first(run.events.size)) {
    const std::string_view raw(next->data(), next->size());
    next += texts.stride;
    if (raw.size() > 1 || !(is_missing(raw) || raw[0] == kStructured[0])) [[likely]] {
      if (convert(raw, item)) [[likely]]
        continue;
    }
    if (is_missing(raw)) {
      item = {};
      --tally_.present;
    } else {
      set_aside(raw, item);
    }
  }
}

// A text field that feeds a numeric sketch too keeps its text when it is no number.
void FieldReader::set_aside(std::string_view raw, Item& item) {
  const bool keeps_text = field_.type == FieldType::kText && raw != kStructured;
  item = keeps_text ? Item{item.text, item.identity} : Item();
  --tally_.present;
  if (parse_measurement(raw, 0).state == Measurement::kMissing || tally_.bad++ > 0) return;
  tally_.bad_example = raw != kStructured              ? quote(raw)
                       : field_.type == FieldType::kIp ? "one that is no address"
                                                       : "an object or a list";
}

void FieldReader::convert(Texts texts, const RunOfRows& run) {
  const auto set_text = [&](std::string_view raw, Item& item) {
    item.identity = raw;
    item.text = raw;
    if (raw.size() > kLongestKey) [[unlikely]]
      item.text = run.arena.keep(shorten_key(raw));
    return true;
  };
  const int shift = shift_;
  const bool as_key = use_.as_key;
  if (field_.type == FieldType::kInt) {
    each(texts, run,
         [&](std::string_view raw, Item& item) { return set_int(raw, as_key, run.arena, item); });
  } else if (field_.type == FieldType::kNumber) {
    each(texts, run, [&](std::string_view raw, Item& item) {
      const bool good = set_number(raw, shift, item);
      if (as_key && good) set_key(item.number, run.arena, item);
      return good;
    });
  } else if (use_.as_number) {
    each(texts, run, [&](std::string_view raw, Item& item) {
      return set_text(raw, item) && set_number(raw, shift, item);
    });
  } else {
    each(texts, run, set_text);
  }
}

void FieldReader::read(const RunOfRows& run) {
  // A column starts out missing, and stays so if the format never has the field.
  if (rewriter_.is_idle() && std::ranges::all_of(sources_, &FieldSource::is_always_missing)) return;
  convert(gather(run), run);
  for (size_t row = 0; row < run.events.size && !field_.condition.empty(); ++row) {
    if (!condition_.test(run.events, row).is_true()) run.events.fields[place_][row] = {};
  }
}

}  // namespace sketchdb
