#include "helpers/property.hpp"
#include "helpers/testing.hpp"
#include "support/command.hpp"
#include "support/console.hpp"
#include "support/excerpt.hpp"
#include "support/process.hpp"

namespace molrun {
namespace {

TEST(Text, NumbersAreWholeTextsAndFinite) {
  EXPECT_EQ(parse_integer("+12"), 12);
  EXPECT_EQ(parse_number("-1.5e3"), -1500);
  for (const char* text : {"", "12x", "1.0", " 1", "+-1", "99999999999999999999"}) {
    EXPECT_FALSE(parse_integer(text)) << text;
  }
  for (const char* text : {"nan", "inf", "1,5", "1e999"}) EXPECT_FALSE(parse_number(text)) << text;
}

TEST(Text, SuggestsOnlyWhatIsNear) {
  EXPECT_EQ(suggest("stpes", {"name", "steps"}), "did you mean 'steps'?");
  EXPECT_EQ(suggest("colour", {"name", "steps"}), "choose from: name, steps");
}

TEST(Text, PrintableTextCannotDriveATerminal) {
  EXPECT_EQ(printable("\x1b[31mred\x1b[0m \x1b]0;title\a Å\xff\tz\n"), "red ?]0;title? Å?\tz\n");
  expect_property([](const std::string& text) {
    RC_ASSERT(is_utf8(printable(text)));
    RC_ASSERT(!contains(printable(text), "\x1b"));
  });
}

TEST(Text, RecognisesBrokenUtf8) {
  EXPECT_TRUE(is_utf8("Ångström 水 🧬"));
  for (const char* text : {"\xc5", "\xc0\xaf", "\xe0\x80\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80"}) {
    EXPECT_FALSE(is_utf8(text));
  }
}

TEST(Shell, ReadsBackEveryQuotedWord) {
  expect_property([] {
    const std::string first = *awkward_text();
    const std::string second = *awkward_text();
    RC_ASSERT(capture({{"sh", "-c", shell_line({{"printf", "%s|%s", first, second}})}}).out ==
              first + "|" + second);
    RC_ASSERT(capture({{"sh", "-c", shell_line({{"printenv", "X"}, {{"X", first}}})}}).out == first + "\n");
  });
}

TEST(Time, DurationsReadNaturally) {
  EXPECT_EQ(format_duration(0.44), "0.4 s");
  EXPECT_EQ(format_duration(59.6), "1 min 0 s");
  EXPECT_EQ(format_duration(7500), "2 h 5 min");
  EXPECT_EQ(seconds_between("2026-01-31T23:59:59.750Z", "2026-02-01T00:00:01.000Z"), 1.25);
}

TEST(Forecast, LeavesOutTheStartUp) {
  Forecast forecast;
  EXPECT_FALSE(forecast.seconds_left(0.0, 100));
  EXPECT_EQ(forecast.seconds_left(0.25, 110), 30);
}

TEST(Excerpt, ShowsAnErrorThatIsFarFromTheEnd) {
  std::string log = "starting\nFatal error:\nno such atom\n";
  for (int i = 0; i < 100; ++i) log += "cleaning up " + std::to_string(i) + "\n\n";
  EXPECT_THAT(excerpt_of(log), AllOf(testing::StartsWith("Fatal error:\nno such atom"), HasSubstr("\n...\n"),
                                     testing::EndsWith("cleaning up 99"), Not(HasSubstr("up 50"))));
  EXPECT_EQ(excerpt_of("one\r\ntwo\n"), "one\ntwo");
}

}  // namespace
}  // namespace molrun
