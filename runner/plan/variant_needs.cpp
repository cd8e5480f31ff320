#include "plan/variant_needs.hpp"

#include <algorithm>

namespace molrun::plan {

namespace {

void add_step_images(const catalog::Recipe& recipe, Strings& names) {
  const auto add = [&](const std::string& name) {
    if (!name.empty() && !is_one_of(name, names)) names.push_back(name);
  };
  for (const catalog::StepSpec& step : recipe.steps) add(step.image);
  for (const catalog::Recipe& child : recipe.children) {
    add(child.image);
    add_step_images(child, names);
  }
}

}  // namespace

Strings commands_of(const Request& request, const catalog::Recipe& recipe) {
  // Paths are left out, since a user's folder may have any name.
  const auto values_of = [&](const std::string& name) -> std::string {
    if (name == catalog::placeholder::run_args) return join(request.args, " ");
    const catalog::Param* param = find_named(recipe.params, name);
    if (param == nullptr || catalog::is_path(*param)) return "";
    if (const Axis* axis = find_named(request.sweep, name)) return join(axis->values, " ");
    return request.params.contains(name) ? request.params.at(name) : param->default_text.value_or("");
  };
  Strings commands;
  for (const catalog::StepSpec& step : recipe.steps) {
    for (const catalog::Template& argument : step.run) {
      commands.push_back(argument.fill(values_of).value_or(""));
    }
  }
  for (const fs::path& file : recipe.files) {
    commands.push_back(read_head(recipe.source.parent_path() / file, 65536));  // it may be a script
  }
  const Axis* nodes = find_named(request.sweep, "nodes");
  if (request.nodes > 1 || (nodes != nullptr && nodes->values != Strings{"1"})) {
    commands.emplace_back(mpi_launcher);
  }
  return commands;
}

Strings preferred_variants(const Request& request, const catalog::Recipe& recipe,
                           const catalog::Catalog& catalog) {
  const Axis* axis = find_named(request.sweep, "image");
  const auto known = catalog.entries(catalog::Kind::image);
  Strings preferred;
  Strings names =
      axis != nullptr ? axis->values : Strings{request.image.empty() ? recipe.image : request.image};
  add_step_images(recipe, names);
  for (std::string name : names) {
    if (request.site.images.contains(name)) name = request.site.images.at(name);
    if (!known.contains(name)) continue;
    for (const catalog::Image& image : catalog.variants(name)) {
      if (image.is_preferred) preferred.push_back(catalog::full_name(image));
    }
  }
  return preferred;
}

std::string missing_program(const catalog::Image& image, const Strings& commands) {
  std::string text = join(commands, " ");
  if (std::ranges::none_of(image.lacks, [&](const std::string& name) { return contains(text, name); })) {
    return "";
  }
  std::ranges::replace_if(
      text,
      [](char letter) {
        return contains("\"'`;&|()<>=", {&letter, 1});
      },
      ' ');
  for (const std::string& word : words(text)) {
    for (const std::string& lacking : image.lacks) {
      if (!contains(word, lacking)) continue;
      if (lacking.starts_with('/') ? is_within(word, lacking) : fs::path(word).filename() == lacking) {
        return lacking;
      }
    }
  }
  return "";
}

}  // namespace molrun::plan
