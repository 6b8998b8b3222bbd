// The project's one error style: an exception whose message names the cause and what to do.
#pragma once

#include <stdexcept>

namespace sketchdb {

// The work failed: a damaged file, a full disk, a refused merge. Exit status 1.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The request was wrong: a flag, a schema, a config or SQL. Exit status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace sketchdb
