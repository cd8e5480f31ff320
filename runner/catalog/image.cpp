#include "catalog/image.hpp"

#include "catalog/names.hpp"
#include "catalog/yaml.hpp"

namespace molrun {

Image load_image(const fs::path& file) {
  const Yaml root = Yaml::load(file, image_format);
  const bool built = root.find("containerfile") != nullptr;
  if (built == (root.find("reference") != nullptr)) {
    root.reject("an image is either pulled or built", "give one of 'reference' and 'containerfile'");
  }
  root.allow_keys(built ? Strings{"format", "name", "summary", "containerfile", "base"}
                        : Strings{"format", "name", "summary", "reference", "bootstrap"});
  Image image{.source = absolute_path(file),
              .name = read_name(root),
              .summary = root.text("summary"),
              .reference = root.text("reference"),
              .bootstrap = root.text("bootstrap"),
              .base = root.text("base")};
  if (built) {
    image.containerfile = image.source.parent_path() / root.text("containerfile");
    at_place(root.at("containerfile").place(), [&] { require_file(image.containerfile); });
  } else if (!is_reference(image.reference)) {
    root.at("reference").reject("'" + image.reference + "' is no image reference", "write REGISTRY/NAME:TAG");
  }
  if (const Yaml* release = root.find("bootstrap")) require_name(*release, image.bootstrap);
  return image;
}

bool is_reference(const std::string& text) {
  if (text.empty() || std::isalnum(static_cast<unsigned char>(text[0])) == 0 || words(text).size() > 1) {
    return false;
  }
  const bool is_id = text.size() >= 12 && text.find_first_not_of("0123456789abcdef") == std::string::npos;
  return is_id || text.find_first_of("/:") != std::string::npos;
}

}  // namespace molrun
