// + - * / on answers, with their bounds carried through.
#pragma once

#include "sketches/answer.h"

namespace sketchdb {

Answer combine(const Answer& left, char symbol, const Answer& right);

}  // namespace sketchdb
