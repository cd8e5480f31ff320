#include "support/spreadsheet.hpp"

#include "helpers/testing.hpp"

namespace molrun {
namespace {

// "LINE:CELL|CELL"
Strings spreadsheet_rows(const std::string& text) {
  Strings rows;
  for_each_row(text, "t", [&](const SpreadsheetRow& row) {
    rows.push_back(std::to_string(row.line) + ":" + join(row.cells, "|"));
  });
  return rows;
}

TEST(Spreadsheet, QuotedCellsKeepSeparatorsQuotesAndLineBreaks) {
  for (const char* separator : {",", ";", "\t"}) {
    const std::string text = "Title##\r\n\n\"a,b;c\td\"#\"say \"\"e\"\"\"\n##\n\"f\ng\"##h#\n i # j";
    EXPECT_THAT(spreadsheet_rows(replace_all(text, "#", separator)),
                ElementsAre("1:Title", "3:a,b;c\td|say \"e\"", "6:f\ng||h", "7:i|j"))
        << separator;
  }
}

TEST(Spreadsheet, OnlyOneCharacterSeparatesCells) {
  EXPECT_THAT(spreadsheet_rows("a,1;b\nc,2;d\n"), ElementsAre("1:a,1|b", "2:c,2|d"));
  EXPECT_THAT(spreadsheet_rows("x; y\na,b\nc,d\n"), ElementsAre("1:x; y", "2:a|b", "3:c|d"));
}

TEST(Spreadsheet, AMisplacedQuoteIsRefusedWithItsLine) {
  for (const char* text : {"a,b\n\n\"c,d\ne,f\n", "a,b\n\nc\"d,e\n", "\"a\",b\n\n\"c\"d,e\n"}) {
    EXPECT_THAT(complaint_of([&] { spreadsheet_rows(text); }), HasSubstr("t:3: a quote is misplaced"))
        << text;
  }
}

}  // namespace
}  // namespace molrun
