// Property tests that try the same cases on every run.
#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <string>

#include "helpers/layers.hpp"

namespace molrun {

template <typename Property>
void expect_property(const Property& property) {
  ::setenv("RC_PARAMS", "seed=1 max_success=100", 0);  // unless the developer has chosen
  EXPECT_TRUE(rc::check(property));
}

// Text made of what shells, CSV, YAML and option parsers trip over.
inline rc::Gen<std::string> awkward_text() {
  return rc::gen::container<std::string>(
      rc::gen::elementOf(std::string("ab1 \t\n'\"\\$`*?~#;&|<>(){}[],:=%+-!")));
}

}  // namespace molrun
