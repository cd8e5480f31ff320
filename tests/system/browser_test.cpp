// A report in a real browser, which can resolve no name.
#include <unistd.h>

#include "system/fixture.hpp"

namespace molrun {
namespace {

using Browser = SystemTest;

TEST_F(Browser, ShowsThePlotsSortsATableAndRunsNoneOfTheUsersText) {
  NEED(is_installed("chromium"), "Chromium");
  write("e.xvg",
        "@ s0 legend \"<script>document.title = 'taken'</script>\"\n@ s1 legend \"Density\"\n0 9 1000\n1 11 "
        "1010\n");
  ASSERT_TRUE(exits(0, molrun({"analyze", "energy", "e.xvg", "--out", "out"})));
  write("page.html", read("out/report.html") + R"js(<script>onload = () => {
  document.querySelectorAll("th")[1].click();
  const means = [...document.querySelectorAll("td:nth-child(2)")].map((cell) => cell.textContent);
  const shown = [...document.images].filter((image) => image.naturalWidth > 0).length;
  const fetched = performance.getEntriesByType("resource").length;
  document.body.textContent = `${document.title}; ${means}; ${shown} shown; ${fetched} fetched`;
}</script>)js");
  const Output page = capture(
      command({"chromium", "--headless", ::geteuid() == 0 ? "--no-sandbox" : "--no-first-run",
               "--disable-gpu", "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
               "--user-data-dir=profile", "--dump-dom", path() / "page.html"}));
  EXPECT_THAT(page.out, HasSubstr("e.xvg · molrun; 1005,10; 2 shown; 0 fetched"));
}

}  // namespace
}  // namespace molrun
