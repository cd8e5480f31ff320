#include "analysis/fold/confidences.hpp"

#include <fcntl.h>
#include <simdjson.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>

#include "analysis/formats/gzip.hpp"
#include "analysis/formats/pickle.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

namespace json = simdjson::ondemand;

using Arrays = std::map<std::string, NumberArray>;

// "distance" is the matrix of AlphaFold DB's first releases, as one list.
const Strings matrix_keys{"pae", "predicted_aligned_error", "distance"};
const Strings score_keys{"ptm", "iptm", "ranking_score", "ranking_confidence"};

[[noreturn]] void reject_confidences(const std::string& why) {
  fail(Fault::usage, why, "copy it again, or move it away to do without what it holds");
}

NumberArray read_matrix(json::array rows) {
  NumberArray matrix;
  std::size_t width = 0;
  for (json::value row : rows) {
    if (row.type() != json::json_type::array) {
      matrix.values.push_back(static_cast<float>(static_cast<double>(row)));
      continue;
    }
    const std::size_t before = matrix.values.size();
    for (const double value : row.get_array()) matrix.values.push_back(static_cast<float>(value));
    if (before == 0) width = matrix.values.size();
    if (matrix.values.size() - before != width) reject_confidences("the rows of its PAE differ in length");
  }
  if (width > 0) matrix.shape = {matrix.values.size() / width, width};
  return matrix;
}

void read_fields(json::object fields, Arrays& arrays) {
  for (json::field field : fields) {
    const std::string key(field.unescaped_key().value());
    if (is_one_of(key, matrix_keys)) arrays[key] = read_matrix(field.value());
    if (is_one_of(key, score_keys) && field.value().type() == json::json_type::number) {
      arrays[key].values.assign(1, static_cast<float>(static_cast<double>(field.value())));
    }
  }
}

Arrays read_json(std::string text) {
  text.reserve(text.size() + simdjson::SIMDJSON_PADDING);
  Arrays arrays;
  try {
    json::parser parser;
    json::document document = parser.iterate(text.data(), text.size(), text.capacity());
    if (document.type() != json::json_type::array) {
      read_fields(document.get_object(), arrays);
    } else {
      for (json::object entry : document.get_array()) read_fields(entry, arrays);
    }
  } catch (const simdjson::simdjson_error& error) {
    reject_confidences(std::string("damaged, or not the JSON that was expected: ") + error.what());
  }
  return arrays;
}

// Most of its gigabytes are logits, which are never touched.
Arrays read_pickle(const fs::path& file) {
  Strings keys = matrix_keys;
  append(keys, score_keys);
  const std::size_t size = fs::file_size(file);
  if (file.extension() == ".gz" || size == 0) {
    return read_pickled_arrays(read_unpacked(file, most_unpacked_bytes), keys);
  }
  void* const start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, File(file, O_RDONLY).descriptor(), 0);
  if (start == MAP_FAILED) fail_on_file("read", file, errno);  // NOLINT(performance-no-int-to-ptr)
  const auto unmap = [size](void* memory) { ::munmap(memory, size); };
  const std::unique_ptr<void, decltype(unmap)> mapping(start, unmap);
  return read_pickled_arrays({static_cast<const char*>(start), size}, keys);
}

void take_score(const Arrays& arrays, const std::string& key, std::optional<double>& score) {
  if (score || !arrays.contains(key)) return;
  const std::vector<float>& values = arrays.at(key).values;
  if (values.size() != 1 || !std::isfinite(values[0])) reject_confidences(key + " is not a number");
  score = std::round(values[0] * 1e6) / 1e6;  // 0.63 stays 0.63
}

void take_pae(NumberArray& matrix, Confidences& confidences) {
  const auto size = static_cast<std::size_t>(std::lround(std::sqrt(matrix.values.size())));
  if (size == 0 || size * size != matrix.values.size() ||
      (!matrix.shape.empty() && matrix.shape[0] != size)) {
    reject_confidences("its PAE is not square");
  }
  if (!std::ranges::all_of(matrix.values, [](float value) { return value >= 0 && value < 1000; })) {
    reject_confidences("its PAE has values that are no distances");
  }
  confidences.size = size;
  confidences.pae = std::move(matrix.values);
}

}  // namespace

void read_confidences(const fs::path& file, Confidences& confidences) {
  require_file(file);
  const bool is_pickle = name_without_gz(file).extension() == ".pkl";
  std::string text = is_pickle ? "" : read_unpacked(file, most_json_bytes);
  at_place(file.string(), [&] {
    Arrays arrays = is_pickle ? read_pickle(file) : read_json(std::move(text));
    take_score(arrays, "ptm", confidences.ptm);
    take_score(arrays, "iptm", confidences.iptm);
    take_score(arrays, "ranking_score", confidences.ranking_score);
    take_score(arrays, "ranking_confidence", confidences.ranking_score);
    for (const std::string& key : matrix_keys) {
      if (confidences.pae.empty() && arrays.contains(key)) take_pae(arrays[key], confidences);
    }
  });
}

}  // namespace molrun::analysis
