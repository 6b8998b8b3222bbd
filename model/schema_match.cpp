#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/schema.h"
#include "model/text.h"

namespace sketchdb {
namespace {

void require_same(std::string_view what, std::string_view here, std::string_view there) {
  if (here == there) return;
  const auto shown = [](std::string_view value) { return value.empty() ? "none" : quote(value); };
  throw Error(fmt::format("{} differs: {} in the target, {} in the source", what, shown(here),
                          shown(there)));
}

// A key's type decides its canonical form. A number has only its unit to get wrong.
void require_same_field(const Schema& into, const Schema& from, const std::string& name,
                        bool as_key) {
  const Field& here = *into.find_field(name);
  const Field& there = *from.find_field(name);
  if (as_key) {
    require_same("the type of " + name, field_type_name(here.type.value_or(FieldType::kText)),
                 field_type_name(there.type.value_or(FieldType::kText)));
  }
  require_same("the unit of " + name, here.stored_unit(), there.stored_unit());
}

}  // namespace

std::vector<std::optional<size_t>> match_schemas(const Schema& into, const Schema& from) {
  require_same("dims", fmt::format("{}", fmt::join(into.dims, ",")),
               fmt::format("{}", fmt::join(from.dims, ",")));
  require_same("timezone", into.timezone, from.timezone);
  if (!std::ranges::equal(into.tiers, from.tiers, {}, &Tier::width, &Tier::width)) {
    require_same("the width of tiers", into.tiers_text(), from.tiers_text());
  }
  for (const std::string& dim : into.dims) require_same_field(into, from, dim, true);

  std::vector<std::optional<size_t>> places;
  for (const SketchSpec& sketch : into.sketches) {
    const std::optional<size_t> place = places.emplace_back(from.find_sketch(sketch.name()));
    if (!place) continue;
    require_same("the hash of " + sketch.name(), sketch.kind->system,
                 from.sketches[*place].kind->system);
    require_same("the size of " + sketch.name(), sketch.text(), from.sketches[*place].text());
    require_same_field(into, from, sketch.field, sketch.kind->reads != Reads::kNumber);
    if (!sketch.weight.empty()) require_same_field(into, from, sketch.weight, false);
    if (sketch.kind->reads == Reads::kIdentity) {
      require_same("the salt of " + sketch.name(), into.salt_fingerprint, from.salt_fingerprint);
    }
  }
  return places;
}

Schema adopt_reading(const Schema& stored, const Schema& wanted) {
  match_schemas(stored, wanted);
  require_same("the salt", stored.salt_fingerprint, wanted.salt_fingerprint);
  for (const SketchSpec& sketch : wanted.sketches) {
    if (stored.find_sketch(sketch.name())) continue;
    throw Error(fmt::format("it lacks the sketch {}; add it with `sketchdb alter --add-sketch`",
                            quote(sketch.name())));
  }
  const Schema usual;
  if (wanted.tiers_text() != usual.tiers_text())
    require_same("tiers (see `sketchdb alter`)", stored.tiers_text(), wanted.tiers_text());
  if (wanted.max_tuples != usual.max_tuples)
    require_same("max_tuples (see `sketchdb alter`)", std::to_string(stored.max_tuples),
                 std::to_string(wanted.max_tuples));
  // Sketches that were added to the file since still read their fields as it says.
  std::vector<Field> fields = wanted.fields;
  for (const Field& field : stored.fields) {
    if (wanted.find_field(field.name) == nullptr) fields.push_back(field);
  }
  Schema adopted = wanted;
  adopted.fields = std::move(fields);
  adopted.sketches = stored.sketches;
  adopted.tiers = stored.tiers;
  adopted.max_tuples = stored.max_tuples;
  adopted.complete();
  match_schemas(stored, adopted);
  return adopted;
}

}  // namespace sketchdb
