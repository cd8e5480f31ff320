#include "catalog/dataset.hpp"

#include "catalog/names.hpp"
#include "support/pattern.hpp"

namespace molrun::catalog {
namespace {

std::vector<fs::path> read_paths(const std::vector<Yaml>& nodes) {
  std::vector<fs::path> paths;
  for (const Yaml& node : nodes) {
    const std::string& text = node.text();
    paths.push_back(at_place(node.place(), [&] { return require_inner_path(text, "the dataset"); }));
  }
  return paths;
}

std::string read_matching(const Yaml& node, const char* expression, const std::string& hint) {
  if (!Pattern(expression, Pattern::Use::match).matches(node.text())) {
    node.reject("'" + node.key() + "' cannot be '" + node.text() + "'", hint);
  }
  return node.text();
}

}  // namespace

Dataset load_dataset(const fs::path& file) {
  const Yaml root = Yaml::load(file, dataset_format);
  root.allow_keys({"format", "name", "summary", "files", "look_in", "url", "sha256", "unpack_to", "bytes",
                   "unpacked_gb", "terms"});
  Dataset dataset{.source = absolute_path(file),
                  .name = read_name(root),
                  .summary = root.text("summary"),
                  .files = read_paths(root.at("files").items()),
                  .look_in = read_paths(root.items("look_in"))};
  if (dataset.files.empty()) root.at("files").reject("'files' is empty", "name a file that the dataset has");
  if (const Yaml* url = root.find("url")) {
    dataset.url = read_matching(*url, R"(^https?://\S+$)", "start it with https://");
    const std::string digest = read_matching(root.at("sha256"), "^([[:xdigit:]]{64}|unknown)$",
                                             "give the 64 digits that sha256sum prints, or: unknown");
    if (digest != "unknown") dataset.sha256 = lower_case(digest);
  }
  dataset.terms = root.text("terms");
  if (const Yaml* folder = root.find("unpack_to")) dataset.unpack_to = read_paths({*folder}).front();
  if (const Yaml* size = root.find("unpacked_gb")) {
    dataset.unpacked_bytes =
        1'000'000'000 * std::stoll(read_matching(*size, R"(^\d{1,7}$)", "give digits alone"));
  }
  if (const Yaml* bytes = root.find("bytes")) {
    dataset.bytes = std::stoll(read_matching(*bytes, R"(^\d{1,16}$)", "give digits alone"));
  }
  return dataset;
}

}  // namespace molrun::catalog
