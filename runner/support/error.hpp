// The one way to fail: what is wrong, whose fault it is, and what to do about it.
#pragma once

#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace molrun {

// The values are molrun's exit codes.
enum class Fault { work = 1, usage = 2, machine = 3 };

struct Problem {
  std::string message;  // starts with the place, where there is one: "recipe.yaml:4: ..."
  std::string hint;
  std::string excerpt;  // the lines of a log that bear on it
  std::string cause;    // where those are of a known kind
};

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
  } catch (const std::exception& error) {
    return {Fault::work, {error.what(), "this is a fault in molrun; please report it"}};
  }
}

// Runs `work`. An Error that leaves it gets `place` in front of its message. That is a text, or a function to
// give one when it is needed.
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

}  // namespace molrun
