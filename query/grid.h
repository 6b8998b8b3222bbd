// Text in aligned columns, for a terminal.
#pragma once

#include <string>
#include <vector>

namespace sketchdb {

class Grid {
 public:
  // Entries are made printable. A row's last entry may run past its column.
  void add(std::vector<std::string> row);
  void align_right(size_t column);
  std::string text() const;

 private:
  std::vector<std::vector<std::string>> rows_;
  std::vector<bool> right_;
};

}  // namespace sketchdb
