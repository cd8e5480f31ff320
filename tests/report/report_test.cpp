#include "helpers/testing.hpp"
#include "report/csv.hpp"
#include "report/html.hpp"
#include "report/terminal.hpp"

namespace molrun {
namespace {

TEST(Report, TextStaysTextInHtml) {
  const std::string text = "<script>{{title}}\"";
  const Section section{text, text, {{text}, {{text}}}, {{text, 1}}, text, text};
  const std::string page = render_html({text, text, text, text, {section}});
  EXPECT_THAT(page, AllOf(Not(HasSubstr("<script>")), HasSubstr("<pre>&lt;script&gt;{{title}}&quot;</pre>")));
}

TEST(Report, ALinkStaysAPathWhateverItsName) {
  const Section section{
      .title = "a", .table = {.rows = {{"a", "b"}, {"c", "d"}}}, .links = {"../x:é #\".html"}};
  EXPECT_THAT(render_html({.sections = {section}}),
              AllOf(HasSubstr(R"(<td><a href="./../x%3A%C3%A9%20%23%22.html">a</a></td><td>b</td>)"),
                    HasSubstr("<td>c</td>")));
}

TEST(Report, ALinkLeadsToTheSameFileFromAPageThatIsSavedElsewhere) {
  const Section section{.title = "a", .table = {.rows = {{"a"}}}, .links = {"logs/a.log"}};
  EXPECT_THAT(render_html({.sections = {section}}, "/runs/one", "/home"),
              HasSubstr(R"(href="./../runs/one/logs/a.log")"));
}

TEST(Report, BarsAreScaledToTheLongest) {
  const std::string page =
      render_html({.sections = {{.title = "a", .bars = {{"a", 2}, {"b", 8}}, .unit = "s"}}});
  EXPECT_THAT(page, AllOf(HasSubstr("width: 25.0%"), HasSubstr("width: 100.0%"), HasSubstr("8 s"),
                          Not(HasSubstr("<table"))));
}

TEST(Report, ColumnsLineUpByCharacters) {
  EXPECT_EQ(render_table({{"name", "n"}, {{"Å", "1"}, {"longer", ""}}}), "name    n\nÅ       1\nlonger\n");
}

TEST(Csv, KeepsTextFromBecomingAFormula) {
  EXPECT_EQ(render_csv({{"=1+1", "-2.5", "@a,b", "-"}}), "'=1+1,-2.5,\"'@a,b\",-\n");
}

}  // namespace
}  // namespace molrun
