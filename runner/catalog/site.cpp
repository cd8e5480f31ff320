#include "catalog/site.hpp"

#include "catalog/names.hpp"
#include "catalog/yaml.hpp"

namespace molrun {

Mount parse_mount(const std::string& text) {
  Strings fields;
  for (const std::string& part : split(text, ':')) {
    if (fields.empty() || !fields.back().ends_with('\\')) {
      fields.push_back(part);
    } else {
      fields.back().back() = ':';
      fields.back() += part;
    }
  }
  const bool read_only = fields.size() > 1 && fields.back() == "ro";
  if (read_only || (fields.size() > 1 && fields.back() == "rw")) fields.pop_back();
  if (fields[0].empty() || fields.size() > 2 || (fields.size() == 2 && !fields[1].starts_with('/'))) {
    fail(Fault::usage, "'" + text + "' is not SRC[:DST[:ro]]",
         R"(DST must start with /; write a colon that is part of a path as \:)");
  }
  const fs::path source = absolute_path(fields[0]);
  // Without a closing slash, so that equal places compare equal.
  const fs::path target =
      fields.size() == 2 ? (fs::path(fields[1]) / "").lexically_normal().parent_path() : source;
  return {.source = source, .target = target, .read_only = read_only};
}

Site load_site(const fs::path& file) {
  const Yaml root = Yaml::load(file, site_format);
  root.allow_keys({"format", "name", "summary", "runtime", "binds", "env"});
  Site site{.source = absolute_path(file),
            .name = read_name(root),
            .summary = root.text("summary"),
            .runtime = root.at("runtime").text()};
  for (const Yaml& node : root.items("binds")) {
    const std::string& bind = node.text();
    if (!bind.starts_with('/')) node.reject("'" + bind + "' is a relative path", "start it with /");
    site.binds.push_back(at_place(node.place(), [&] { return parse_mount(bind); }));
  }
  for (const Yaml& entry : root.variables()) site.env[entry.key()] = entry.text();
  return site;
}

}  // namespace molrun
