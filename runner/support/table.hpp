// Rows of text, for a report or a CSV file.
#pragma once

#include <vector>

#include "support/text.hpp"

namespace molrun {
inline namespace support {

// A table of text cells under an optional header, for a report or a CSV file.
struct Table {
  Strings header;  // without one, each row is a label and its value
  std::vector<Strings> rows;
};

}  // namespace support
}  // namespace molrun
