#include "catalog/image.hpp"

#include "catalog/names.hpp"
#include "catalog/yaml.hpp"
#include "support/pattern.hpp"
#include "support/places.hpp"

namespace molrun::catalog {

namespace {

Strings read_targets(const Yaml& variant, const std::string& key) {
  static const Pattern amd("^gfx[0-9]{1,2}[0-9a-f]{2}$", Pattern::Use::match);
  Strings targets;
  for (const Yaml& node : variant.items(key)) {
    if (!is_one_of(node.text(), {cpu_target, nvidia_target}) && !amd.matches(node.text())) {
      node.reject("'" + node.text() + "' is no target",
                  "write cpu, nvidia, or what molrun gpus shows, such as gfx90a");
    }
    targets.push_back(node.text());
  }
  return targets;
}

// `keys` are those that the node may have besides a variant's own.
Image read_variant(const Yaml& node, Image image, Strings keys) {
  image.is_base_with_packages = node.find("containerfile") == nullptr && node.find("conda") != nullptr;
  const bool built = node.find("containerfile") != nullptr || image.is_base_with_packages;
  if (built == (node.find("reference") != nullptr)) {
    node.reject("an image is either pulled or built",
                "give 'reference'; or else 'containerfile', or 'base' and 'conda'");
  }
  append(keys, built ? Strings{"containerfile", "base", "conda"} : Strings{"reference", "bootstrap"});
  append(keys, {"version", "rocm", "targets", "unconfirmed", "programs", "caveat", "preferred", "lacks"});
  node.allow_keys(keys);
  image.reference = node.text("reference");
  image.bootstrap = node.text("bootstrap");
  image.base = node.text("base");
  image.conda = node.texts("conda");
  image.version = read_version(node, "version");
  image.rocm = read_version(node, "rocm");
  image.targets = read_targets(node, "targets");
  image.unconfirmed = read_targets(node, "unconfirmed");
  image.caveat = node.text("caveat");
  image.is_preferred = node.flag("preferred");
  for (const Yaml& item : node.items("lacks")) {
    if (words(item.text()).size() != 1) {
      item.reject("'" + item.text() + "' is not one name", "write lacks: [A, B]");
    }
    image.lacks.push_back(item.text());
  }
  for (const Yaml& program : node.entries("programs")) image.programs[program.key()] = program.text();
  if (image.is_base_with_packages) {
    if (image.base.empty() || image.conda.empty()) {
      node.reject("'conda' needs packages, and an image to add them to",
                  "write base: debian, and conda: [NAME]");
    }
    image.containerfile = installed_folder() / "containers/conda/Containerfile";
  } else if (built) {
    image.containerfile = image.source.parent_path() / node.text("containerfile");
    at_place(node.at("containerfile").place(), [&] { require_file(image.containerfile); });
  } else if (!is_reference(image.reference)) {
    node.at("reference")
        .reject("'" + image.reference + "' is not an image reference", "write REGISTRY/NAME:TAG");
  }
  if (const Yaml* release = node.find("bootstrap")) require_name(*release, image.bootstrap);
  return image;
}

// The Dockerfiles in AMD's repository InfinityHub-CI start from an image that is in no registry, but is built
// from another folder of that repository.
Image with_amds_base(Image image) {
  const fs::path base = image.containerfile.parent_path() / "../../base-gpu-mpi-rocm-docker";
  if (is_present(base / "Dockerfile") && contains(read_file(image.containerfile), "ARG IMAGE=")) {
    image.base = fs::canonical(base);
    image.base_argument = "IMAGE";
  }
  return image;
}

}  // namespace

std::vector<Image> load_variants(const fs::path& file) {
  const Yaml root = Yaml::load(file, image_format);
  Image image{.source = absolute_path(file), .name = read_name(root), .summary = root.text("summary")};
  if (root.find("variants") == nullptr) {
    return {read_variant(root, image, {"format", "name", "summary", "variants"})};
  }

  root.allow_keys({"format", "name", "summary", "variants"});
  std::vector<Image> variants;
  for (const Yaml& node : root.entries("variants")) {
    require_name(node, replace_all(node.key(), ".", "-"));  // a version may be part of it
    image.variant = node.key();
    variants.push_back(read_variant(node, image, {}));
  }
  if (variants.empty()) {
    root.at("variants").reject("'variants' is empty", "add one, as NAME: {reference: ...}");
  }
  return variants;
}

Image image_at(const fs::path& path) {
  // Whether a runtime can start such a file is checked once the runtime is known.
  if (std::error_code ignored; path.has_extension() && !fs::is_directory(path, ignored)) {
    return {.name = path, .file = path};
  }
  for (const char* name : {"Containerfile", "Dockerfile"}) {
    if (is_present(path / name)) {
      return with_amds_base({.source = path / "image.yaml", .name = path, .containerfile = path / name});
    }
  }
  fail(Fault::usage, path.string() + (is_present(path) ? ": is not an image" : ": no such file or folder"),
       "name an image's file, or a folder with a Containerfile");
}

void build_for(Image& image, const std::string& gfx) {
  if (image.containerfile.empty() || gfx.empty()) return;
  image.build_target = gfx;
  const Pattern declaration(R"(^\s*(?i:ARG)\s+((?:GFX|GPU|AMDGPU)_TARGETS?|PYTORCH_ROCM_ARCH)\b)");
  for_each_line(image.containerfile, [&](std::string_view line) {
    if (const auto name = declaration.find_in(line)) image.build_args[*name] = gfx;
  });
}

std::string full_name(const Image& image) {
  return image.variant.empty() ? image.name : image.name + "@" + image.variant;
}

bool is_reference(const std::string& text) {
  if (text.empty() || std::isalnum(static_cast<unsigned char>(text[0])) == 0 || words(text).size() > 1) {
    return false;
  }
  const bool is_id = text.size() >= 12 && text.find_first_not_of("0123456789abcdef") == std::string::npos;
  return is_id || text.find_first_of("/:") != std::string::npos;
}

}  // namespace molrun::catalog
