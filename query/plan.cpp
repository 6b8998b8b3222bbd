#include "query/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/text.h"
#include "model/value.h"
#include "query/functions.h"
#include "query/statement.h"

namespace sketchdb {
namespace {

constexpr size_t kMostAggregates = 1000;
// An alias stands for a copy of its formula, so a short query could grow without end.
constexpr size_t kMostReusedTerms = 2000;

void tap_sketch(size_t sketch, Aggregate& aggregate, Plan& plan) {
  aggregate.sketch = sketch;
  for (Tap& tap : aggregate.taps) {
    std::vector<size_t>& sketches = plan.pools[tap.pool].sketches;
    tap.slot = static_cast<size_t>(std::ranges::find(sketches, sketch) - sketches.begin());
    if (tap.slot == sketches.size()) sketches.push_back(sketch);
  }
}

class Planner {
 public:
  Planner(std::string_view sql, const Schema& schema, const Calendar& calendar, Time now)
      : statement_(parse_statement(sql)), schema_(schema), names_(schema, calendar, now) {}

  Plan make() {
    if (statement_.where) plan_.where = names_.predicate(*statement_.where);
    for (const Expression& key : statement_.group_by) {
      const bool own_name = names_.find_dimension(key).has_value();
      const std::optional<size_t> item = own_name ? std::nullopt : find_item(key);
      add_group_key(item ? statement_.items[*item].expression : key);
    }
    for (const SelectItem& item : statement_.items) {
      const Expression& key = item.expression;
      if (statement_.group_by_all && (names_.find_dimension(key) || names_.time_unit(key))) {
        add_group_key(key);
      }
    }
    for (const SelectItem& item : statement_.items) {
      plan_.formulas.push_back(whole_formula(item.expression));
      plan_.columns.push_back(describe(plan_.formulas.back(), item.name));
    }
    if (statement_.having) plan_having(*statement_.having);
    for (const SortKey& key : statement_.order_by) {
      plan_.order.push_back({scalar_place(key.expression), key.descending, key.nulls_first});
    }
    plan_.limit = statement_.limit;
    plan_.offset = statement_.offset;
    return std::move(plan_);
  }

 private:
  std::optional<size_t> find_alias(const Expression& name) const {
    for (size_t i = 0; i < statement_.items.size() && name.kind == Expression::kName; ++i) {
      const SelectItem& item = statement_.items[i];
      if (item.aliased && lower_case(item.name) == lower_case(name.text)) return i;
    }
    return std::nullopt;
  }

  // By alias or by ordinal.
  std::optional<size_t> find_item(const Expression& reference) const {
    if (reference.kind != Expression::kNumber) return find_alias(reference);
    const auto ordinal = static_cast<size_t>(parse_int(reference.text).value_or(0));
    if (ordinal < 1 || ordinal > statement_.items.size()) {
      reference.fail(
          fmt::format("expected a column's number, from 1 to {}", statement_.items.size()));
    }
    return ordinal - 1;
  }

  void add_group_key(const Expression& key) {
    if (const std::optional<Period> period = names_.time_unit(key)) {
      if (plan_.group_period.value_or(*period) != *period) key.fail("GROUP BY takes one time unit");
      plan_.group_period = period;
      plan_.group_period_source = key.source;
      return;
    }
    if (names_.is_time(key)) {
      key.fail("single events are not kept; group by minute, hour, day or time_bucket('5m', ts)");
    }
    const size_t dim = names_.dimension(key, "group by");
    if (std::ranges::count(plan_.group_dims, dim) == 0) plan_.group_dims.push_back(dim);
  }

  size_t pool_for(const std::optional<Expression>& filter) {
    for (size_t i = 0; i < filters_.size(); ++i) {
      const std::optional<Expression>& known = filters_[i];
      if (filter && known ? filter->same_as(*known) : !filter && !known) return i;
    }
    filters_.push_back(filter);
    plan_.pools.push_back({filter ? names_.predicate(*filter) : Predicate(), {}});
    return filters_.size() - 1;
  }

  Formula aggregate_formula(const Expression& call) {
    if (plan_.aggregates.size() == kMostAggregates)
      call.fail("a query has at most 1,000 aggregates");
    const AggregateCall resolved = resolve_call(call, names_, schema_);
    Aggregate aggregate{{}, {}, resolved.question, resolved.sketches};
    for (const std::optional<Expression>& filter : resolved.filters)
      aggregate.taps.push_back({pool_for(filter), 0});
    if (!resolved.sketches.empty()) {
      aggregate.spare_sketches.erase(aggregate.spare_sketches.begin());
      tap_sketch(resolved.sketches[0], aggregate, plan_);
    }
    plan_.aggregates.push_back(std::move(aggregate));
    return {Formula::kAggregate, plan_.aggregates.size() - 1, 0, 0, {}};
  }

  Formula key_formula(const Expression& name) {
    if (const std::optional<Period> period = names_.time_unit(name)) {
      if (plan_.group_period == period) return {Formula::kTime, 0, 0, 0, {}};
    } else if (names_.is_time(name)) {
      name.fail("single events are not kept; select and GROUP BY minute, hour or day");
    } else if (const std::optional<size_t> dim = names_.find_dimension(name)) {
      if (std::ranges::count(plan_.group_dims, *dim) > 0)
        return {Formula::kDimension, *dim, 0, 0, {}};
    } else {
      name.fail(fmt::format("{} is kept only inside sketches; ask for an aggregate of it",
                            quote(names_.field(name).name)));
    }
    name.fail(
        fmt::format("this is not a key of the groups; add GROUP BY {}", printable(name.source)));
  }

  Formula formula(const Expression& expression) {
    if (expression.kind == Expression::kNumber) {
      return {Formula::kConstant, 0, parse_number(expression.text).value_or(0), 0, {}};
    }
    if (const auto item = find_alias(expression);
        item && *item < plan_.columns.size() && !names_.find_dimension(expression)) {
      reused_terms_ += size_of(plan_.formulas[*item]);
      if (reused_terms_ > kMostReusedTerms)
        expression.fail("aliases may repeat at most 2,000 terms in all");
      return plan_.formulas[*item];
    }
    if (expression.kind == Expression::kName || names_.time_unit(expression)) {
      return key_formula(expression);
    }
    if (expression.kind == Expression::kCall) return aggregate_formula(expression);
    if (expression.kind == Expression::kStar) {
      expression.fail("there are no rows to list; ask for an aggregate, such as count(*)");
    }
    if (expression.kind != Expression::kOperator || expression.text.find_first_of("+-*/") != 0) {
      expression.fail("expected an aggregate, a dimension or a time unit");
    }
    Formula result{Formula::kArithmetic, 0, 0, expression.text[0], {}};
    for (const Expression& operand : expression.arguments) {
      const Formula& part = result.operands.emplace_back(formula(operand));
      if (part.is_key() || yields(part, Yields::kRanking) || yields(part, Yields::kYesOrNo))
        operand.fail("arithmetic needs an aggregate's number");
    }
    return result;
  }

  static size_t size_of(const Formula& formula) {
    size_t size = 1;
    for (const Formula& operand : formula.operands) size += size_of(operand);
    return size;
  }

  size_t count_likely(const Formula& formula) const {
    size_t count = 0;
    for (const Formula& operand : formula.operands) count += count_likely(operand);
    const SketchSpec* sketch = sketch_of(formula);
    return count + (sketch && miss_rate(sketch->kind->bound) > 0 ? 1 : 0);
  }

  Formula whole_formula(const Expression& expression) {
    Formula result = formula(expression);
    if (count_likely(result) > 1) {
      expression.fail(
          "two 95% intervals, or 99% ones, do not combine into one; ask for each in its own "
          "column");
    }
    return result;
  }

  const SketchSpec* sketch_of(const Formula& formula) const {
    if (formula.kind != Formula::kAggregate) return nullptr;
    const Aggregate& aggregate = plan_.aggregates[formula.index];
    return aggregate.sketch ? &schema_.sketches[*aggregate.sketch] : nullptr;
  }

  bool yields(const Formula& formula, Yields what) const {
    return sketch_of(formula) && plan_.aggregates[formula.index].question.measure->yields == what;
  }

  Column describe(const Formula& formula, std::string name) const {
    Column column{std::move(name), Column::kInterval, {}, formula.kind == Formula::kAggregate};
    if (formula.kind == Formula::kConstant)
      column.whole = formula.constant == std::floor(formula.constant);
    if (formula.kind == Formula::kArithmetic) {
      const Column left = describe(formula.operands[0], {});
      const Column right = describe(formula.operands[1], {});
      column.whole = left.whole && right.whole && formula.symbol != '/';
      const bool adds = formula.symbol == '+' || formula.symbol == '-';
      if (adds && left.unit == right.unit) column.unit = left.unit;
    }
    if (formula.kind == Formula::kTime) column.shape = Column::kTime;
    if (formula.kind == Formula::kDimension) {
      const std::optional<FieldType> type = schema_.find_field(schema_.dims[formula.index])->type;
      const bool number = type == FieldType::kInt || type == FieldType::kNumber;
      column.shape = number ? Column::kNumber : Column::kText;
    }
    if (yields(formula, Yields::kRanking)) column.shape = Column::kRanking;
    column.yes_or_no = yields(formula, Yields::kYesOrNo);
    if (const SketchSpec* sketch = sketch_of(formula)) {
      const std::string& measured =
          sketch->kind->reads == Reads::kNumber ? sketch->field : sketch->weight;
      column.whole = measured.empty();
      if (!measured.empty()) column.unit = schema_.find_field(measured)->stored_unit();
    }
    return column;
  }

  // The place of a formula that HAVING or ORDER BY can compare.
  size_t scalar_place(const Expression& expression) {
    std::optional<size_t> place = find_item(expression);
    for (size_t i = 0; i < statement_.items.size() && !place; ++i) {
      if (statement_.items[i].expression.same_as(expression)) place = i;
    }
    if (!place) {
      const bool by_time = names_.is_time(expression) && plan_.group_period;
      plan_.formulas.push_back(by_time ? Formula{Formula::kTime, 0, 0, 0, {}}
                                       : formula(expression));
      place = plan_.formulas.size() - 1;
    }
    if (yields(plan_.formulas[*place], Yields::kRanking))
      expression.fail("a list of keys cannot be compared");
    return *place;
  }

  bool is_measured(const Expression& side) const {
    if (const std::optional<size_t> item = find_alias(side)) return !plan_.formulas[*item].is_key();
    if (side.kind == Expression::kOperator) {
      return std::ranges::any_of(side.arguments,
                                 [&](const Expression& part) { return is_measured(part); });
    }
    return side.kind == Expression::kCall && !side.arguments.empty() && side.text != "date_trunc" &&
           side.text != "time_bucket";
  }

  // A predicate compares a value with a constant, so `a > b` becomes `a - b > 0`.
  void move_aggregates_left(Expression& condition) const {
    if (condition.kind != Expression::kOperator) return;
    std::vector<Expression>& sides = condition.arguments;
    if (condition.text.find_first_of("=!<>") != 0) {
      for (Expression& side : sides) move_aggregates_left(side);
    } else if (is_measured(sides[1])) {
      Expression difference{Expression::kOperator, "-", condition.source, std::move(sides), {}};
      sides = {std::move(difference), {Expression::kNumber, "0", condition.source, {}, {}}};
    }
  }

  void plan_having(Expression condition) {
    move_aggregates_left(condition);
    const auto place_of = [&](const Expression& operand) -> std::optional<size_t> {
      if (operand.kind == Expression::kNumber)
        operand.fail("expected an aggregate or a key, as in count(*) > 100");
      const size_t place = scalar_place(operand);
      if (plan_.formulas[place].kind == Formula::kTime) return std::nullopt;
      return place;
    };
    const auto is_yes_or_no = [&](const Expression& call) {
      if (call.kind != Expression::kCall || !is_measured(call)) return false;
      const Measure* measure = resolve_call(call, names_, schema_).question.measure;
      return measure != nullptr && measure->yields == Yields::kYesOrNo;
    };
    plan_.having = {
        condition,
        {place_of, [&](const Expression& at) { return names_.instant(at); }, is_yes_or_no}};
  }

  Statement statement_;
  const Schema& schema_;
  Names names_;
  Plan plan_;
  std::vector<std::optional<Expression>> filters_;  // One for each pool.
  size_t reused_terms_ = 0;
};

}  // namespace

Plan make_plan(std::string_view sql, const Schema& schema, const Calendar& calendar, Time now) {
  return Planner(sql, schema, calendar, now).make();
}

void tap_spares(Plan& plan) {
  for (Aggregate& aggregate : plan.aggregates) {
    for (const size_t sketch : aggregate.spare_sketches)
      tap_sketch(sketch,
                 aggregate.spares.emplace_back(Aggregate{aggregate.taps, {}, aggregate.question}),
                 plan);
  }
}

}  // namespace sketchdb
