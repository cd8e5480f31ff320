// Looking at a report in a real browser, which can resolve no name.
#pragma once

#include <unistd.h>

#include "support/json.hpp"
#include "system/fixture.hpp"

namespace molrun {

// Opens the page in a frame of this width, and returns what the function body `script` returns there. The
// result also has the keys `title`, `errors` (of scripts), `fetched` (how many resources) and `overflow`
// (pixels beyond the frame's width). Scripts have $ and $$ for selectors, and fire(element, type, x, y) for
// the pointer.
inline Json look_at(Sandbox& sandbox, const fs::path& page, const std::string& script = "",
                    int width = 1200) {
  const std::string listener =
      R"(<head><script>const errors = []; onerror = (message) => errors.push(message);</script>)";
  sandbox.write(page.parent_path() / "probed.html", replace_all(sandbox.read(page), "<head>", listener) +
                                                        R"js(<script>onload = () => {
  const $ = (selector) => document.querySelector(selector), $$ = (selector) => [...document.querySelectorAll(selector)];
  const fire = (target, type, x, y) => {
    const { left, top, width, height } = target.getBoundingClientRect();
    target.dispatchEvent(new PointerEvent(type, { clientX: left + x * width, clientY: top + y * height }));
  };
  let found = {};
  try { found = (() => {)js" + script + R"js(})(); } catch (error) { errors.push(String(error)); }
  $$("details").forEach((part) => (part.open = true));
  const { scrollWidth, clientWidth } = document.documentElement;
  parent.postMessage(JSON.stringify({ ...found, errors, title: document.title, overflow: scrollWidth - clientWidth,
                                      fetched: performance.getEntriesByType("resource").length }), "*");
}</script>)js");
  const fs::path frame = sandbox.write(page.parent_path() / "frame.html",
                                       "<script>onmessage = ({ data }) => (document.body.textContent = "
                                       "`found ${encodeURIComponent(data)} `)</script>"
                                       "<iframe src=probed.html height=900 width=" +
                                           std::to_string(width) + "></iframe>");
  const Output output = capture(sandbox.command(
      {"chromium", "--headless", ::geteuid() == 0 ? "--no-sandbox" : "--no-first-run",
       "--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-background-networking",
       "--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1300,1000", "--virtual-time-budget=5000",
       "--user-data-dir=profile", "--dump-dom", frame}));
  std::string text;
  const std::string encoded = Pattern(R"(<body>found (\S+))").find_in(output.out).value_or("%7B%7D");
  for (std::size_t i = 0; i < encoded.size(); i += encoded[i] == '%' ? 3U : 1U) {
    text +=
        encoded[i] == '%' ? static_cast<char>(std::stoi(encoded.substr(i + 1, 2), nullptr, 16)) : encoded[i];
  }
  Json found = Json::parse(text);
  EXPECT_EQ(found["errors"], Json::array()) << page << output.err;
  EXPECT_EQ(found["fetched"], 0) << page;
  EXPECT_EQ(found["overflow"], 0) << page << " at a width of " << width;
  return found;
}

inline constexpr int phone_width = 360;

}  // namespace molrun

#define NEED_BROWSER() NEED(is_installed("chromium"), "Chromium")
#define NEED_3D() \
  NEED(is_installed("chromium") && is_present(build_folder() / "3Dmol-min.js"), "Chromium and 3Dmol.js")
