// How each benchmark ends.
#pragma once

#include <functional>

#include "helpers/layers.hpp"
#include "support/console.hpp"

namespace molrun {

inline int exit_code_of(const std::function<void()>& benchmark) {
  try {
    benchmark();
    return 0;
  } catch (const Error& error) {
    complain(error.problem());
    return 1;
  }
}

}  // namespace molrun
