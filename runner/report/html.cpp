#include "report/html.hpp"

#include <fmt/core.h>
#include <kainjow/mustache.hpp>

#include <algorithm>
#include <cctype>

#include "embedded/film_view_js.hpp"
#include "embedded/model_view_js.hpp"
#include "embedded/page_css.hpp"
#include "embedded/page_html.hpp"
#include "embedded/page_js.hpp"
#include "embedded/screen_view_js.hpp"
#include "report/png.hpp"
#include "report/views.hpp"
#include "support/places.hpp"

namespace molrun::report {
namespace {

using Data = kainjow::mustache::data;
using Object = kainjow::mustache::object;
using List = kainjow::mustache::list;

// A cell up to this length, such as a number with its error and unit, stays on one line.
constexpr std::size_t longest_unbroken_cell = 28;

// The template leaves out what is false, and takes an empty string for true.
Data text_or_false(const std::string& text) { return text.empty() ? Data(false) : Data(printable(text)); }

std::string url_of(const std::string& path) {
  std::string url;
  for (const char letter : path) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_plain = std::isalnum(byte) != 0 || letter == '/' || letter == '.' || letter == '-';
    url += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return url;
}

List paragraphs_of(const std::string& text) {
  List paragraphs;
  for (const std::string& line : split(printable(text), '\n')) {
    if (!line.empty()) paragraphs.emplace_back(line);
  }
  return paragraphs;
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

List findings_data(const Document& document) {
  List findings;
  for (const auto& [topic, trust, text] : findings_of(document)) {
    findings.emplace_back(
        Object{{"topic", printable(topic)}, {"trust", name_of(trust)}, {"text", printable(text)}});
  }
  return findings;
}

class PageWriter {
 public:
  PageWriter(const Document& document, const fs::path& folder, const fs::path& page_folder)
      : document_(document),
        folder_(folder),
        way_to_folder_(page_folder.empty() ? fs::path() : folder.lexically_relative(page_folder)) {}

  std::string render() {
    List sections;
    for (const bool is_view : {true, false}) {  // views come first, since they show the answer
      for (const Section& section : document_.sections) {
        if (!section.title.empty() && section.view.empty() != is_view) {
          sections.push_back(section_data(section));
        }
      }
    }
    std::string script = embedded::page_js;
    if (has_views_) {
      script += join({embedded::model_view_js, embedded::film_view_js, embedded::screen_view_js}, "");
    }
    const auto viewer = has_3d_ ? read_if_readable(own_library("3Dmol-min.js")) : std::nullopt;
    return kainjow::mustache::mustache(embedded::page_html)
        .render(Object{{"style", embedded::page_css},
                       {"script", script},
                       {"viewer", viewer ? Data(*viewer) : Data(false)},
                       {"title", printable(document_.title)},
                       {"subtitle", text_or_false(document_.subtitle)},
                       {"status", text_or_false(document_.status)},
                       {"headline", text_or_false(document_.headline)},
                       {"findings", findings_data(document_)},
                       {"sections", sections}});
  }

 private:
  [[nodiscard]] std::optional<std::string> read(const fs::path& file) const {
    if (document_.files.contains(file)) return document_.files.at(file);
    if (file.empty() || !is_within((folder_ / file).lexically_normal(), folder_.lexically_normal())) {
      return std::nullopt;
    }
    return read_if_readable(folder_ / file);
  }

  [[nodiscard]] std::string link_to(const fs::path& path) const { return url_of(way_to_folder_ / path); }

  [[nodiscard]] Data table_data(const Section& section) const {
    const Table& table = section.table;
    if (table.rows.empty()) return false;
    List header;
    for (const std::string& name : table.header) header.emplace_back(printable(name));
    List rows;
    for (const Strings& row : table.rows) {
      const std::string link = rows.size() < section.links.size() ? section.links[rows.size()] : "";
      List cells;
      for (const std::string& text : row) {
        cells.emplace_back(
            Object{{"text", printable(text)},
                   {"is_long", width_of(text) > longest_unbroken_cell},
                   {"link", text_or_false(cells.empty() && !link.empty() ? link_to(link) : "")}});
      }
      rows.emplace_back(Object{{"cells", cells}});
    }
    return Object{{"has_header", !header.empty()}, {"header", header}, {"rows", rows}};
  }

  // As images, in which no script runs, whoever wrote them.
  [[nodiscard]] List pictures_data(const Section& section) const {
    List pictures;
    for (const fs::path file : section.pictures) {
      if (const auto content = read(file)) {
        pictures.emplace_back(Object{
            {"name", printable(file.stem().string())},
            {"source", data_url(file.extension() == ".svg" ? "image/svg+xml" : "image/png", *content)}});
      }
    }
    return pictures;
  }

  Data view_data(const Section& section) {
    auto json = read(section.view);
    if (const auto structure = read(section.structure)) json = plain_model_view(*structure);
    if (!json) return false;
    has_views_ = true;
    has_3d_ = has_3d_ || fs::path(section.view).filename() != screen_view_file;
    // With no "<" left in it, nothing in the JSON can end the element that holds it.
    return Object{{"json", replace_all(std::move(*json), "<", "\\u003c")},
                  {"base", link_to(fs::path(section.view).parent_path() / ".")}};
  }

  Data section_data(const Section& section) {
    return Object{{"title", printable(section.title)},  {"note", paragraphs_of(section.note)},
                  {"is_detail", section.is_detail},     {"view", view_data(section)},
                  {"table", table_data(section)},       {"chart", chart_data(section)},
                  {"pictures", pictures_data(section)}, {"code", text_or_false(section.code)}};
  }

  const Document& document_;
  const fs::path& folder_;
  fs::path way_to_folder_;  // from the page
  bool has_views_ = false;
  bool has_3d_ = false;
};

}  // namespace

std::string render_html(const Document& document, const fs::path& folder, const fs::path& page_folder) {
  return PageWriter(document, folder, page_folder).render();
}

}  // namespace molrun::report
