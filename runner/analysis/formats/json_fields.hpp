// Walking through the fields of a JSON file that is too large to hold. simdjson needs a whole document in
// memory, and an index that is larger still: 400 MB for the PAE of 5,000 residues.
#pragma once

#include "analysis/formats/stored_array.hpp"

namespace molrun::analysis {

// The fields of a JSON object, or of the objects in a list. After each key, take its value in one of the
// three ways. Of a value that is skipped, only the brackets and the quotes are checked.
class JsonFields {
 public:
  explicit JsonFields(BlockReader next_block);

  // As it is written, without its quotes. Nothing after the last field.
  std::optional<std::string> next_key();

  void skip_value() { pass_value(nullptr); }
  std::string value_text();

  // For lists of numbers, nested to any depth, visits each innermost list. A null has none.
  void for_each_row(const FloatRowVisitor& visit);

 private:
  void fill();
  char peek();  // after any white space
  bool accept(char wanted);
  void expect(char wanted);
  void pass_bytes(std::string* kept, std::size_t bytes);
  void pass_value(std::string* kept);
  void read_numbers(std::vector<float>& row);
  [[noreturn]] void reject() const;

  BlockReader next_block_;
  std::string buffer_;  // padded with zeros once the file has ended
  std::size_t at_ = 0;
  std::size_t passed_bytes_ = 0;  // before the buffer
  bool has_ended_ = false;
  bool is_list_ = false;
  bool is_first_field_ = true;
};

}  // namespace molrun::analysis
