// The one way to fail: what is wrong, whose fault it is, and what to do about it.
#pragma once

#include <new>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace molrun {
inline namespace support {

// The kind of a failure: the workload failed, the user's input is wrong, or the machine lacks something.
// The values are molrun's exit codes.
enum class Fault { work = 1, usage = 2, machine = 3 };

// What the user is told about a failure or a warning.
struct Problem {
  std::string message;  // starts with the place, where there is one: "recipe.yaml:4: ..."
  std::string hint;     // how to fix it
  std::string excerpt;  // the relevant lines of a log
  std::string cause;    // the explanation, if the excerpt matches a known failure
};

// The exception that fail() throws.
class Error : public std::runtime_error {
 public:
  Error(Fault fault, Problem problem)
      : std::runtime_error(problem.message), fault_(fault), problem_(std::move(problem)) {}

  [[nodiscard]] Fault fault() const { return fault_; }
  [[nodiscard]] const Problem& problem() const { return problem_; }

 private:
  Fault fault_;
  Problem problem_;
};

[[noreturn]] inline void fail(Fault fault, std::string message, std::string hint = {},
                              std::string excerpt = {}) {
  throw Error(fault, {std::move(message), std::move(hint), std::move(excerpt)});
}

// Inside a catch block: what was caught, as an Error.
inline Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::system_error& error) {
    return {Fault::machine, {error.what(), "check the path and its permissions, and the machine's limits"}};
  } catch (const std::bad_alloc&) {
    return {Fault::machine, {"molrun ran out of memory", "allow it more memory, or give it a smaller input"}};
  } catch (const std::exception& error) {
    return {Fault::work, {error.what(), "this is a fault in molrun; please report it"}};
  }
}

// Runs `work`, and puts `place` in front of the message of any Error that it throws. `place` is a string, or
// a function that returns one.
template <typename Place, typename Work>
auto at_place(const Place& place, Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (const Error& error) {
    std::string text;
    if constexpr (std::is_invocable_v<Place>) {
      text = place();
    } else {
      text = place;
    }
    fail(error.fault(), text + ": " + error.problem().message, error.problem().hint, error.problem().excerpt);
  }
}

}  // namespace support
}  // namespace molrun
