#include "sources/formats/field_source.h"

#include "model/text.h"
#include "model/value.h"

namespace sketchdb {

FieldSource::FieldSource(const std::string& choices, const Schema& schema, size_t before,
                         const KeyPlacer& place_key) {
  for (const std::string& name : split(choices, '|')) {
    if (schema.find_field(name) && schema.place_of(name) < before) {
      choices_.push_back({true, schema.place_of(name)});
    } else if (const std::optional<size_t> key = place_key(name)) {
      choices_.push_back({false, *key});
    }
  }
}

FieldSource FieldSource::fixed(std::string_view value) {
  FieldSource source;
  source.texts_[0] = source.arena_.keep(value);
  return source;
}

Texts FieldSource::read(const RunOfRows& run, size_t count) {
  if (choices_.empty()) return {texts_.data(), 0};
  const auto of_key = [&](size_t key) {
    return Texts{run.records.values(run.first) + key, run.records.width()};
  };
  if (choices_.size() == 1 && !choices_[0].is_field) return of_key(choices_[0].place);
  texts_.resize(Records::kMost);
  std::string_view* const texts = texts_.data();
  for (const Choice& choice : choices_) {
    const bool first = &choice == choices_.data();
    const auto take = [&](auto text_of) {
      for (size_t row = 0; row < count; ++row) {
        if (first || is_missing(texts[row])) texts[row] = text_of(row);
      }
    };
    if (choice.is_field) {
      take(
          [items = run.events.fields[choice.place].data()](size_t row) { return items[row].text; });
    } else {
      take([keys = of_key(choice.place)](size_t row) { return keys[row]; });
    }
  }
  return {texts_.data(), 1};
}

}  // namespace sketchdb
