#include "helpers/testing.hpp"

#include "support/console.hpp"
#include "support/process.hpp"

namespace molrun {

std::string complaint_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return format_problem(error.problem());
  }
  return "(it did not fail)";
}

bool is_ci() { return !variable(own_environment(), "CI").empty(); }

bool is_installed(const std::string& program) {
  return find_program(program, variable(own_environment(), "PATH")).has_value();
}

}  // namespace molrun
