#include "report/html.hpp"

#include <fmt/core.h>
#include <kainjow/mustache.hpp>

#include <algorithm>
#include <cctype>

#include "embedded/page_css.hpp"
#include "embedded/page_html.hpp"
#include "embedded/page_js.hpp"
#include "report/png.hpp"
#include "support/places.hpp"

namespace molrun::report {
namespace {

using Data = kainjow::mustache::data;
using Object = kainjow::mustache::object;
using List = kainjow::mustache::list;

// The template leaves out what is false, and takes an empty string for true.
Data text_or_false(const std::string& text) { return text.empty() ? Data(false) : Data(printable(text)); }

List cells_of(const Strings& row) {
  List cells;
  for (const std::string& cell : row) cells.emplace_back(printable(cell));
  return cells;
}

std::string url_of(const std::string& path) {
  std::string url;
  for (const char letter : path) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_plain = std::isalnum(byte) != 0 || letter == '/' || letter == '.' || letter == '-';
    url += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return url;
}

Data table_data(const Table& table, const Strings& links) {
  if (table.rows.empty()) return false;
  List rows;
  for (const Strings& row : table.rows) {
    const std::string link = rows.size() < links.size() ? url_of(links[rows.size()]) : "";
    List cells;
    for (const Data& text : cells_of(row)) {
      cells.emplace_back(Object{{"text", text}, {"link", text_or_false(cells.empty() ? link : "")}});
    }
    rows.emplace_back(Object{{"cells", cells}});
  }
  return Object{{"has_header", !table.header.empty()}, {"header", cells_of(table.header)}, {"rows", rows}};
}

Data chart_data(const Section& section) {
  if (section.bars.empty()) return false;
  const double longest = std::ranges::max(section.bars, {}, &Bar::value).value;
  List bars;
  for (const Bar& bar : section.bars) {
    const double width = longest > 0 ? std::max(0.0, 100 * bar.value / longest) : 0;
    bars.emplace_back(Object{{"label", printable(bar.label)},
                             {"value", fmt::format("{} {}", bar.value, printable(section.unit))},
                             {"width", fmt::format("{:.1f}", width)}});
  }
  return Object{{"bars", bars}};
}

std::optional<std::string> read_inside(const fs::path& folder, const fs::path& file) {
  if (file.empty() || !is_within((folder / file).lexically_normal(), folder.lexically_normal())) {
    return std::nullopt;
  }
  return read_if_readable(folder / file);
}

// As images, in which no script runs, whoever wrote them.
List pictures_data(const Section& section, const fs::path& folder) {
  List pictures;
  for (const fs::path file : section.pictures) {
    if (const auto content = read_inside(folder, file)) {
      pictures.emplace_back(
          Object{{"name", printable(file.stem().string())},
                 {"source", data_url(file.extension() == ".svg" ? "image/svg+xml" : "image/png", *content)}});
    }
  }
  return pictures;
}

}  // namespace

std::string render_html(const Document& document, const fs::path& folder) {
  List sections;
  std::optional<std::string> viewer;
  for (const Section& section : document.sections) {
    const auto structure = read_inside(folder, section.structure);
    if (structure && !viewer) viewer = read_if_readable(own_library("3Dmol-min.js"));
    sections.emplace_back(Object{{"title", printable(section.title)},
                                 {"note", text_or_false(section.note)},
                                 {"table", table_data(section.table, section.links)},
                                 {"chart", chart_data(section)},
                                 {"structure", structure && viewer ? Data(*structure) : Data(false)},
                                 {"pictures", pictures_data(section, folder)},
                                 {"code", text_or_false(section.code)}});
  }
  return kainjow::mustache::mustache(embedded::page_html)
      .render(Object{{"style", embedded::page_css},
                     {"script", embedded::page_js},
                     {"viewer", viewer ? Data(*viewer) : Data(false)},
                     {"title", printable(document.title)},
                     {"subtitle", printable(document.subtitle)},
                     {"status", text_or_false(document.status)},
                     {"headline", text_or_false(document.headline)},
                     {"sections", sections}});
}

}  // namespace molrun::report
