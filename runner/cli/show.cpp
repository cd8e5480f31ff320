// molrun show
#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"
#include "report/terminal.hpp"

namespace molrun {
namespace {

Section source_section(const fs::path& file) {
  return {.title = file, .code = replace_all(read_file(file), "\r", "")};
}

std::string describe(const Recipe& recipe) {
  Document document{.title = "Recipe " + recipe.name, .subtitle = recipe.summary};
  Table params;
  for (const Param& param : recipe.params) {
    const Option option = option_for(param);
    params.rows.push_back({(param.positional ? "" : "--") + option.name, option.value, option.help});
  }
  if (!params.rows.empty()) document.sections.push_back({.title = "Parameters", .table = params});
  document.sections.push_back(source_section(recipe.source));
  return render_text(document);
}

template <typename Entry>
std::string describe(const std::string& kind, const Entry& entry) {
  return render_text({.title = kind + " " + entry.name,
                      .subtitle = entry.summary,
                      .sections = {source_section(entry.source)}});
}

}  // namespace

int show_command(const Strings& args, const World& world) {
  const Arguments arguments = parse_arguments(
      {.synopsis = "molrun show NAME",
       .description = "Describe a recipe, an image, a dataset or a site. A recipe may also be a YAML file.",
       .examples = {"molrun show gromacs-bench", "molrun show gromacs"},
       .fewest_operands = 1,
       .most_operands = 1},
      args);
  const Catalog& catalog = world.catalog;
  const std::string& name = arguments.operands[0];
  const bool json = arguments.flag("json");
  Strings known;
  const auto is_a = [&](Kind kind) {
    append(known, keys_of(catalog.entries(kind)));
    return is_one_of(name, known);
  };
  if (is_a(Kind::recipe) || is_yaml_file_name(name) || contains(name, "/")) {
    print(json ? recipe_json(catalog.recipe(name)) : describe(catalog.recipe(name)));
  } else if (is_a(Kind::image)) {
    print(json ? image_json(catalog, name) : describe("Image", catalog.variants(name).front()));
  } else if (is_a(Kind::dataset)) {
    print(json ? dataset_json(catalog.dataset(name)) : describe("Dataset", catalog.dataset(name)));
  } else if (is_a(Kind::site)) {
    print(json ? site_json(catalog.site(name)) : describe("Site", catalog.site(name)));
  } else {
    fail(Fault::usage, "there is no recipe, image, dataset or site '" + name + "'", suggest(name, known));
  }
  return 0;
}

}  // namespace molrun
