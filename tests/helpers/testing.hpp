// GoogleTest, and what molrun's tests add to it.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>

#include "helpers/scratch.hpp"
#include "support/text.hpp"

namespace molrun {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// The message and the hint with which the action fails, as a user would read them.
std::string complaint_of(const std::function<void()>& action);

bool is_ci();
bool is_installed(const std::string& program);

}  // namespace molrun

// In CI a missing prerequisite is a fault of the set-up, and must not pass as a skip.
#define NEED(condition, what)                     \
  if (!(condition)) {                             \
    if (is_ci()) FAIL() << "CI lacks " << (what); \
    GTEST_SKIP() << "needs " << (what);           \
  }

#define NEED_SAMPLES() NEED(is_present(sample("gromacs")), "the sample data; see MOLRUN_TEST_DATA")
