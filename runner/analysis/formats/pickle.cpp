#include "analysis/formats/pickle.hpp"

#include <fmt/core.h>

#include <cstring>
#include <deque>

#include "analysis/formats/xdr.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

constexpr int most_instructions = 1'000'000;  // an array takes some thirty, whatever its size

[[noreturn]] void reject_pickle(const std::string& why) {
  fail(Fault::usage, why, "copy the file again, or move it out of the folder to go on without its scores");
}

struct Node {
  // A call stands for the object that it would make. Its items are the callable, its arguments and its state.
  enum class Kind { other, flag, number, text, bytes, sequence, dictionary, call };

  Kind kind = Kind::other;
  double number = 0;
  std::string_view text;
  std::vector<Node*> items;  // of a dictionary, keys and values in turn
};

using Kind = Node::Kind;

// Protocols 3 to 5, as Python's pickletools describes them.
class Unpickler {
 public:
  explicit Unpickler(std::string_view bytes) : rest_(bytes) {}

  const Node& read() {
    if (!rest_.starts_with('\x80')) reject_pickle("not a pickle of Python 3");
    int instructions = 0;
    for (char code = take(1)[0]; code != '.'; code = take(1)[0]) {
      if (++instructions > most_instructions) {
        reject_pickle(
            fmt::format("the pickle has over {} instructions, and so is not AlphaFold's", most_instructions));
      }
      if (!read_value(code)) rearrange(code);
    }
    return top();
  }

 private:
  std::string_view take(std::uint64_t count) {
    if (count > rest_.size()) reject_pickle("the pickle is cut short");
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

  std::uint64_t number(std::size_t size) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; const char byte : take(size)) {
      value |= std::uint64_t{static_cast<unsigned char>(byte)} << std::exchange(shift, shift + 8);
    }
    return value;
  }

  bool push(Node node) {
    stack_.push_back(&nodes_.emplace_back(std::move(node)));
    return true;
  }

  Node& top() {
    if (stack_.empty() || stack_.back() == nullptr) reject_pickle("the pickle is damaged");
    return *stack_.back();
  }

  std::vector<Node*> pop(std::size_t count) {
    std::vector<Node*> items(count);
    for (; count > 0; stack_.pop_back()) items[--count] = &top();
    return items;
  }

  std::vector<Node*> pop_to_mark() {
    const auto mark = std::find(stack_.rbegin(), stack_.rend(), nullptr);
    if (mark == stack_.rend()) reject_pickle("the pickle is damaged");
    std::vector<Node*> items = pop(static_cast<std::size_t>(mark - stack_.rbegin()));
    stack_.pop_back();
    return items;
  }

  void add_to_top(const std::vector<Node*>& items) {
    top().items.insert(top().items.end(), items.begin(), items.end());
  }

  void remember(std::uint64_t index) { memory_[index] = &top(); }

  void recall(std::uint64_t index) {
    if (!memory_.contains(index)) reject_pickle("the pickle is damaged");
    stack_.push_back(memory_[index]);
  }

  // clang-format off
  bool read_value(char code) {
    switch (code) {
      case 'N':    return push({});
      case '\x88': return push({Kind::flag, 1});
      case '\x89': return push({Kind::flag, 0});
      case 'K':    return push({Kind::number, static_cast<double>(number(1))});
      case 'M':    return push({Kind::number, static_cast<double>(number(2))});
      case 'J':    return push({Kind::number, static_cast<double>(static_cast<std::int32_t>(number(4)))});
      case 'G':    return push({Kind::number, Xdr(take(8)).real(8)});
      case '\x8a': return push({Kind::other, 0, take(number(1))});  // a long integer
      case '\x8c': return push({Kind::text, 0, take(number(1))});
      case 'X':    return push({Kind::text, 0, take(number(4))});
      case 'C':    return push({Kind::bytes, 0, take(number(1))});
      case 'B':    return push({Kind::bytes, 0, take(number(4))});
      case '\x8e':
      case '\x96': return push({Kind::bytes, 0, take(number(8))});
      case 'c':    return push({Kind::other, 0, take(rest_.find('\n', rest_.find('\n') + 1) + 1)});  // a name
      case '\x93': return push({Kind::other, 0, {}, pop(2)});                                        // another
      case '}':    return push({Kind::dictionary});
      case ']':
      case ')':
      case '\x8f': return push({Kind::sequence});
      case '\x85': return push({Kind::sequence, 0, {}, pop(1)});
      case '\x86': return push({Kind::sequence, 0, {}, pop(2)});
      case '\x87': return push({Kind::sequence, 0, {}, pop(3)});
      case 't':    return push({Kind::sequence, 0, {}, pop_to_mark()});
      case 'R':
      case '\x81': return push({Kind::call, 0, {}, pop(2)});
      default:     return false;
    }
  }

  void rearrange(char code) {
    switch (code) {
      case '\x80': take(1); break;  // the protocol
      case '\x95': take(8); break;  // the length of a frame
      case '\x98': break;           // the bytes before are read-only
      case '(':    stack_.push_back(nullptr); break;
      case '\x94': remember(memory_.size()); break;
      case 'q':    remember(number(1)); break;
      case 'r':    remember(number(4)); break;
      case 'h':    recall(number(1)); break;
      case 'j':    recall(number(4)); break;
      case 'a':
      case 'b':    add_to_top(pop(1)); break;
      case 's':    add_to_top(pop(2)); break;
      case 'e':
      case 'u':
      case '\x90': add_to_top(pop_to_mark()); break;
      default:     reject_pickle(fmt::format("the pickle is damaged, or not AlphaFold's: it has the instruction {:#04x}",
                                      static_cast<unsigned char>(code)));
    }
  }
  // clang-format on

  std::string_view rest_;
  std::deque<Node> nodes_;
  std::vector<Node*> stack_;  // null is a mark
  std::map<std::uint64_t, Node*> memory_;
};

const Node* item_of(const Node& node, Kind kind) {
  const auto found = std::ranges::find(node.items, kind, &Node::kind);
  return found == node.items.end() ? nullptr : *found;
}

bool has_text(const Node& node, std::string_view text) {
  return std::ranges::any_of(
      node.items, [&](const Node* item) { return item->kind == Kind::text && item->text == text; });
}

// However an array is wrapped, one tuple has its bytes beside its type. NumPy's is an item of the call, and
// JAX's an item of the call's arguments.
const Node* state_of(const Node& call) {
  const auto is_state = [](const Node* node) {
    return item_of(*node, Kind::bytes) != nullptr && item_of(*node, Kind::call) != nullptr;
  };
  if (call.kind != Kind::call) return nullptr;
  for (const Node* holder : {&call, static_cast<const Node*>(call.items[1])}) {
    if (const auto found = std::ranges::find_if(holder->items, is_state); found != holder->items.end()) {
      return *found;
    }
  }
  return nullptr;
}

StoredArray array_of(const Node& node) {
  if (node.kind == Kind::number) {
    std::string bytes(sizeof node.number, '\0');
    std::memcpy(bytes.data(), &node.number, bytes.size());
    return {.item_bytes = bytes.size(), .next_block = [bytes, is_read = false]() mutable {
              return std::exchange(is_read, true) ? std::string_view() : std::string_view(bytes);
            }};
  }
  const Node* state = state_of(node);
  if (state == nullptr) reject_pickle("not an array of numbers");
  const Node& type = *item_of(*state, Kind::call);
  const bool is_single = has_text(*type.items[1], "f4");
  if ((!is_single && !has_text(*type.items[1], "f8")) || !has_text(*type.items.back(), "<")) {
    reject_pickle("not an array of little-endian floats");
  }
  const std::string_view bytes = item_of(*state, Kind::bytes)->text;
  const Node* by_columns = item_of(*state, Kind::flag);
  StoredArray array{
      .item_bytes = is_single ? sizeof(float) : sizeof(double),
      .is_by_columns = has_text(*state, "F") || (by_columns != nullptr && by_columns->number != 0),
      .next_block = [rest = bytes]() mutable { return std::exchange(rest, {}); }};
  if (const Node* shape = item_of(*state, Kind::sequence)) {
    for (const Node* side : shape->items) {
      array.shape.push_back(static_cast<std::size_t>(std::clamp(side->number, 0.0, 1e12)));
    }
  }
  if (array.count() * static_cast<double>(array.item_bytes) != static_cast<double>(bytes.size())) {
    reject_pickle("the array's shape and its size disagree");
  }
  return array;
}

}  // namespace

std::map<std::string, StoredArray> read_pickled_arrays(std::string_view pickle, const Strings& keys) {
  Unpickler unpickler(pickle);
  const Node& root = unpickler.read();
  if (root.kind != Kind::dictionary) reject_pickle("the pickle holds no dictionary");
  std::map<std::string, StoredArray> arrays;
  for (std::size_t i = 0; i + 1 < root.items.size(); i += 2) {
    const std::string key(root.items[i]->text);
    if (is_one_of(key, keys)) arrays[key] = at_place(key, [&] { return array_of(*root.items[i + 1]); });
  }
  return arrays;
}

}  // namespace molrun::analysis
