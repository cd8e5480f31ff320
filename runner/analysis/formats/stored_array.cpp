#include "analysis/formats/stored_array.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "support/archive_reader.hpp"
#include "support/pattern.hpp"
#include "support/text.hpp"

namespace molrun::analysis {
namespace {

constexpr const char* array_hint =
    "copy the file again, or move it out of the folder to go on without its scores";

[[noreturn]] void reject_array(const std::string& why) { fail(Fault::usage, why, array_hint); }

// Gives a BlockReader's bytes in pieces of any size.
struct PieceReader {
  BlockReader next_block;
  std::string_view rest;
  std::string joined;

  // Valid until the next call.
  std::string_view take(std::size_t size) {
    if (size <= rest.size()) return std::exchange(rest, rest.substr(size)).substr(0, size);
    for (joined = rest; joined.size() < size;) {
      rest = next_block();
      if (rest.empty()) reject_array("the array is cut short");
      const std::size_t more = std::min(size - joined.size(), rest.size());
      joined += std::exchange(rest, rest.substr(more)).substr(0, more);
    }
    return joined;
  }
};

// A half's exponent and fraction, put in a float's places, give a value that is too small by 2^112.
float to_float(std::uint16_t half) {
  const std::uint32_t bits = half;
  const float magnitude = std::bit_cast<float>((bits & 0x7fffU) << 13U) * 0x1p112F;
  if (magnitude >= 65536) return NAN;
  return (bits & 0x8000U) == 0 ? magnitude : -magnitude;
}
float to_float(float value) { return value; }
float to_float(double value) { return std::abs(value) < 1e38 ? static_cast<float>(value) : NAN; }

template <typename Item>
void convert_items(std::string_view bytes, std::vector<float>& values) {
  values.resize(bytes.size() / sizeof(Item));
  for (std::size_t i = 0; i < values.size(); ++i) {
    Item item = 0;
    std::memcpy(&item, &bytes[i * sizeof item], sizeof item);
    values[i] = to_float(item);
  }
}

void require_room_for(double values) {
  if (values > static_cast<double>(most_row_values)) {
    reject_array(fmt::format("the array would need over {} numbers in memory at once", most_row_values));
  }
}

}  // namespace

double StoredArray::count() const {
  double product = 1;
  for (const std::size_t side : shape) product *= static_cast<double>(side);
  return product;
}

void for_each_row(const StoredArray& array, const FloatRowVisitor& visit) {
  if (!(array.count() > 0)) return;
  const std::size_t width = array.shape.empty() ? 1 : array.shape.back();
  // In Fortran's order, every row has a part in each column, so all of the array has to be read first.
  require_room_for(array.is_by_columns ? array.count() : static_cast<double>(width));
  if (array.count() * static_cast<double>(array.item_bytes) > static_cast<double>(most_unpacked_bytes)) {
    reject_array("the array holds over " + format_bytes(most_unpacked_bytes));
  }
  const std::size_t rows = static_cast<std::size_t>(array.count()) / width;
  const auto convert = array.item_bytes == 2   ? convert_items<std::uint16_t>
                       : array.item_bytes == 4 ? convert_items<float>
                                               : convert_items<double>;
  PieceReader reader{array.next_block};
  std::vector<float> columns;
  if (array.is_by_columns) convert(reader.take(rows * width * array.item_bytes), columns);
  std::vector<float> row;
  for (std::size_t i = 0; i < rows; ++i) {
    if (array.is_by_columns) {
      row.resize(width);
      for (std::size_t j = 0; j < width; ++j) row[j] = columns[j * rows + i];
    } else {
      convert(reader.take(width * array.item_bytes), row);
    }
    visit(row);
  }
  // Reading to the end also checks a compressed file's checksum.
  if (!reader.rest.empty() || !reader.next_block().empty()) {
    reject_array("the array is longer than its shape");
  }
}

std::vector<float> values_of(const StoredArray& array) {
  require_room_for(array.count());
  std::vector<float> values;
  for_each_row(array,
               [&](std::span<const float> row) { values.insert(values.end(), row.begin(), row.end()); });
  return values;
}

// The format is described in numpy.lib.format.
StoredArray open_npy(const BlockReader& next_block) {
  static const Pattern type_pattern(R"('descr': *'<f([248])')");
  static const Pattern shape_pattern(R"('shape': *\(([\d, ]*)\))");
  PieceReader reader{next_block};
  const std::string start(reader.take(8));
  if (!start.starts_with("\x93NUMPY")) reject_array("not an array of NumPy");
  std::uint32_t header_bytes = 0;
  const std::string_view stated = reader.take(start[6] == 1 ? 2 : 4);
  std::memcpy(&header_bytes, stated.data(), stated.size());
  if (header_bytes > 100'000) reject_array("the array's header is damaged");
  const std::string header(reader.take(header_bytes));
  const auto type = type_pattern.find_in(header);
  const auto shape = shape_pattern.find_in(header);
  if (!type || !shape) reject_array("not an array of little-endian floats");
  StoredArray array{.item_bytes = static_cast<std::size_t>(type->front() - '0'),
                    .is_by_columns = contains(header, "'fortran_order': True"),
                    .next_block = [next_block, rest = reader.rest]() mutable {
                      return rest.empty() ? next_block() : std::exchange(rest, {});
                    }};
  for (const std::string& side : words(replace_all(*shape, ",", " "))) {
    array.shape.push_back(static_cast<std::size_t>(parse_integer(side).value_or(INT64_MAX)));
  }
  return array;
}

void for_each_npz_array(const fs::path& file, const Strings& keys,
                        const std::function<void(const std::string&, const StoredArray&)>& visit) {
  ArchiveReader reader(file, ArchiveReader::Format::zip, Fault::usage, array_hint);
  const std::int64_t most_bytes = most_bytes_unpacked_from(bytes_in(file));
  std::int64_t bytes = 0;
  const auto require_at_most = [&](std::int64_t count) {
    if (count <= most_bytes) return;
    fail(Fault::usage, "it unpacks to over " + format_bytes(most_bytes) + ", the most for a file of its size",
         "if this is the file you meant, save its arrays again without compression");
  };
  while (const auto entry = reader.next_entry()) {
    const std::string key = fs::path(entry->name).stem();
    if (!is_one_of(key, keys)) continue;
    require_at_most(entry->stated_bytes);
    visit(key, open_npy([&] {
            const std::string_view block = reader.next_block();
            require_at_most(bytes += std::ssize(block));
            return block;
          }));
  }
}

}  // namespace molrun::analysis
