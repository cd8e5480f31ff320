#include "cli/arguments.hpp"

#include "helpers/property.hpp"
#include "helpers/testing.hpp"

namespace molrun {
namespace {

Arguments parse(const Strings& args) {
  return parse_arguments(
      {.synopsis = "x", .options = {{"label", "TEXT"}, {"fast", "", "", "Options", "--fast,!--no-fast"}}},
      args);
}

TEST(Arguments, ValuesArriveAsTyped) {
  const auto check = [](const std::string& value) {
    const Arguments arguments = parse({"--label", value, "--label=" + value, "./" + value, "--", value});
    return arguments.all("label") == Strings{value, value} &&
           arguments.operands == Strings{"./" + value, value};
  };
  for (const char* value :
       {"", "[a,b]", "{}", "%%", "++", "-x", "--fast", "--help", "--label=", "--", "'a'", "\"a\"", " a "}) {
    EXPECT_TRUE(check(value)) << value;
  }
  expect_property([&] { RC_ASSERT(check(*awkward_text())); });
}

TEST(Arguments, AnOperandMayLookLikeAListOrANumber) {
  EXPECT_THAT(parse({"[a,b]", "-5", "-0.5", "++", "-"}).operands,
              ElementsAre("[a,b]", "-5", "-0.5", "++", "-"));
}

TEST(Arguments, TheLastWordOnAFlagCounts) {
  EXPECT_TRUE(parse({"--fast"}).flag("fast"));
  EXPECT_TRUE(parse({"--no-fast", "--fast=yes"}).flag("fast"));
  EXPECT_FALSE(parse({"--fast", "--no-fast"}).flag("fast"));
  EXPECT_FALSE(parse({"--fast=false"}).flag("fast"));
}

TEST(Arguments, MistakesAreNamed) {
  EXPECT_THAT(complaint_of([] { parse({"--lable=x"}); }),
              AllOf(HasSubstr("unknown option --lable"), HasSubstr("'--label'")));
  EXPECT_THAT(complaint_of([] { parse({"--label"}); }), HasSubstr("--label needs a value"));
  EXPECT_THAT(complaint_of([] { parse({"--fast=maybe"}); }), HasSubstr("not true or false"));
}

}  // namespace
}  // namespace molrun
