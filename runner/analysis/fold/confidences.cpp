#include "analysis/fold/confidences.hpp"

#include <fcntl.h>
#include <simdjson.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>

#include "analysis/formats/json_fields.hpp"
#include "analysis/formats/pickle.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

// "distance" is the matrix of AlphaFold DB's first releases, as one list.
const Strings pae_keys{"pae", "predicted_aligned_error", "token_pair_pae", "distance"};
const Strings score_keys{"ptm",
                         "iptm",
                         "ranking_score",
                         "ranking_confidence",
                         "confidence_score",
                         "sample_ranking_score",
                         "aggregate_score"};
const Strings pair_keys{"chain_pair_iptm", "pair_chains_iptm", "per_chain_pair_iptm", "pairwise_iptm"};

[[noreturn]] void reject_confidences(const std::string& why) {
  fail(Fault::usage, why, "copy the file again, or move it out of the folder to go on without its scores");
}

// The numbers in nested lists, in order. What is no number, such as a null, is NaN.
void flatten(simdjson::dom::element element, std::vector<float>& values) {
  if (element.is_array()) {
    const simdjson::dom::array items = element.get_array().value();
    for (const simdjson::dom::element item : items) flatten(item, values);
  } else {
    const double number = element.is_number() ? element.get_double().value() : NAN;
    values.push_back(std::abs(number) < 1e38 ? static_cast<float>(number) : NAN);
  }
}

// Takes the entries of one file.
class ConfidenceReader {
 public:
  ConfidenceReader(const fs::path& file, Structure& structure, Confidences& confidences,
                   const FloatRowVisitor& take_pae_row)
      : file_(file), structure_(structure), confidences_(confidences), take_pae_row_(take_pae_row) {}

  void read_json(const BlockReader& next_block) {
    JsonFields fields(next_block);
    while (const auto key = fields.next_key()) {
      if (!is_one_of(*key, wanted_keys())) {
        fields.skip_value();
      } else if (is_one_of(*key, pae_keys)) {
        take_pae([&](const FloatRowVisitor& visit) { fields.for_each_row(visit); });
      } else {
        take_json_value(*key, fields.value_text());
      }
    }
  }

  // Most of its gigabytes are logits, which are never touched.
  void read_pickle() {
    Strings keys = score_keys;
    append(keys, pae_keys);
    const std::size_t size = fs::file_size(file_);
    if (file_.extension() == ".gz" || size == 0) {
      const std::string pickle = read_unpacked(file_, most_unpacked_bytes);
      for (const auto& [key, array] : read_pickled_arrays(pickle, keys)) take_array(key, array);
      return;
    }
    void* const start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, File(file_, O_RDONLY).descriptor(), 0);
    if (start == MAP_FAILED) fail_on_file("read", file_, errno);  // NOLINT(performance-no-int-to-ptr)
    const auto unmap = [size](void* memory) { ::munmap(memory, size); };
    const std::unique_ptr<void, decltype(unmap)> mapping(start, unmap);
    for (auto [key, array] : read_pickled_arrays({static_cast<const char*>(start), size}, keys)) {
      // The pages that have been read are given up now and then, or they would count as molrun's memory.
      array.next_block = [start, size, whole = array.next_block, rest = std::string_view()]() mutable {
        ::madvise(start, size, MADV_DONTNEED);
        if (rest.empty()) rest = whole();
        const std::string_view block = rest.substr(0, 8'000'000);
        rest.remove_prefix(block.size());
        return block;
      };
      take_array(key, array);
    }
  }

  void take_array(const std::string& key, const StoredArray& array) {
    if (!is_one_of(key, pae_keys)) {
      take_values(key, values_of(array));
    } else if (confidences_.pae_rows == 0) {
      take_pae([&](const FloatRowVisitor& visit) { for_each_row(array, visit); });
    }
  }

  [[nodiscard]] Strings wanted_keys() const {
    Strings keys = score_keys;
    append(keys, pair_keys);
    if (confidences_.pae_rows == 0) append(keys, pae_keys);
    if (!structure_.has_plddts || file_.filename().string().starts_with("plddt_")) keys.emplace_back("plddt");
    return keys;
  }

 private:
  void take_pae(const std::function<void(const FloatRowVisitor&)>& for_each) {
    std::size_t rows = 0;
    std::size_t width = 0;
    const auto take_row = [&](std::span<const float> row) {
      if (rows++ == 0) width = row.size();
      if (row.size() != width) reject_confidences("the rows of its PAE differ in length");
      if (rows > width) reject_confidences("its PAE is not square");
      int faults = 0;  // which, unlike a search, is vectorised
      for (const float value : row) {
        faults += static_cast<int>(!(value >= 0)) + static_cast<int>(value >= 1000);
      }
      if (faults > 0) reject_confidences("its PAE has values that are not valid distances");
      take_pae_row_(row);
    };
    // Only a second row shows that the first is not the whole matrix in one list.
    std::vector<float> first;
    std::size_t lists = 0;
    for_each([&](std::span<const float> row) {
      if (++lists == 1) return first.assign(row.begin(), row.end());
      if (lists == 2) take_row(first);
      take_row(row);
    });
    if (lists == 1) {
      const auto side = static_cast<std::size_t>(std::lround(std::sqrt(first.size())));
      if (side == 0 || side * side != first.size()) reject_confidences("its PAE is not square");
      for (std::size_t i = 0; i < side; ++i) take_row(std::span(first).subspan(i * side, side));
    }
    if (rows != width) reject_confidences("its PAE is not square");
    confidences_.pae_rows = rows;
  }

  void take_values(const std::string& key, const std::vector<float>& values) {
    if (key == "plddt") return take_plddts(values, structure_);
    if (is_one_of(key, pair_keys)) {
      const std::size_t count = structure_.molecules.size();
      if (values.size() != count * count) return;  // chains have been taken out, so its indices mean nothing
      for (std::size_t i = 0; i < values.size(); ++i) take_pair(i / count, i % count, values[i]);
      return;
    }
    if (values.size() != 1) reject_confidences(key + " is not a number");
    auto& score = key == "ptm"    ? confidences_.ptm
                  : key == "iptm" ? confidences_.iptm
                                  : confidences_.ranking_score;
    if (!score && std::isfinite(values[0])) score = rounded(values[0]);
  }

  void take_json_value(const std::string& key, const std::string& text) {
    simdjson::dom::parser parser;
    simdjson::dom::element element;
    if (parser.parse(replace_all(text, "NaN", "null")).get(element) !=
        simdjson::SUCCESS) {  // Python writes NaN
      reject_confidences("damaged, or not the JSON that was expected, at " + key);
    }
    std::vector<float> values;
    if (!element.is_object() || !is_one_of(key, pair_keys)) {
      flatten(element, values);
      return take_values(key, values);
    }
    const simdjson::dom::object pairs = element.get_object().value();
    for (const auto [name, value] : pairs) {
      if (value.is_object()) {  // Boltz's {"0": {"1": 0.9}}, by index
        const simdjson::dom::object row = value.get_object().value();
        for (const auto entry : row) take_indexed_pair(name, entry.key, entry.value, pairs.size());
      } else {
        take_named_pair(name, value);
      }
    }
  }

  void take_indexed_pair(std::string_view first, std::string_view second, simdjson::dom::element value,
                         std::size_t count) {
    if (count != structure_.molecules.size() || !value.is_number()) return;
    take_pair(static_cast<std::size_t>(parse_integer(first).value_or(-1)),
              static_cast<std::size_t>(parse_integer(second).value_or(-1)), value.get_double().value());
  }

  // OpenFold3's "(A, B)" and ColabFold's "A-B", each of which stands for both orders.
  void take_named_pair(std::string_view key, simdjson::dom::element value) {
    std::string text(key);
    std::ranges::replace_if(
        text,
        [](char c) {
          return contains("(),-", {&c, 1});
        },
        ' ');
    const Strings names = words(text);
    if (names.size() != 2 || !value.is_number()) return;
    const auto index_of = [&](const std::string& name) {
      return static_cast<std::size_t>(std::ranges::find(structure_.molecules, name) -
                                      structure_.molecules.begin());
    };
    take_pair(index_of(names[0]), index_of(names[1]), value.get_double().value());
    take_pair(index_of(names[1]), index_of(names[0]), value.get_double().value());
  }

  void take_pair(std::size_t first, std::size_t second, double iptm) {
    if (first == second || std::max(first, second) >= structure_.molecules.size() || !std::isfinite(iptm)) {
      return;
    }
    confidences_.pair_iptms.emplace(std::pair(first, second), rounded(iptm));
  }

  static double rounded(double score) { return std::round(score * 1e6) / 1e6; }  // 0.63 stays 0.63

  const fs::path& file_;
  Structure& structure_;
  Confidences& confidences_;
  const FloatRowVisitor& take_pae_row_;
};

}  // namespace

void read_confidences(const fs::path& file, Structure& structure, Confidences& confidences,
                      const FloatRowVisitor& take_pae_row) {
  require_file(file);
  const fs::path format = name_without_gz(file).extension();
  if (format == ".npz" && file.extension() == ".gz") {
    fail(Fault::usage, file.string() + ": an npz file is a zip file, and is not read inside gzip",
         "unpack it with gunzip");
  }
  ConfidenceReader reader(file, structure, confidences, take_pae_row);
  try {
    if (format == ".pkl") {
      reader.read_pickle();
    } else if (format == ".npz") {
      for_each_npz_array(file, reader.wanted_keys(), std::bind_front(&ConfidenceReader::take_array, &reader));
    } else if (format == ".npy") {
      reader.take_array("pae", open_npy(open_unpacked(file, most_unpacked_bytes)));
    } else {
      reader.read_json(open_unpacked(file, most_json_bytes));
    }
  } catch (const Error& error) {
    if (contains(error.what(), file.string() + ":")) throw;  // as the errors of reading the file do
    fail(error.fault(), file.string() + ": " + error.what(), error.problem().hint);
  }
}

}  // namespace molrun::analysis
