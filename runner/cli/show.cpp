// molrun show
#include "commands/show.hpp"

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"
#include "report/terminal.hpp"

namespace molrun::cli {
namespace {

report::Section source_section(const fs::path& file) {
  return {.title = file, .code = replace_all(read_file(file), "\r", "")};
}

std::string describe(const catalog::Recipe& recipe) {
  report::Document document{.title = "Recipe " + recipe.name, .subtitle = recipe.summary};
  Table params;
  for (const catalog::Param& param : recipe.params) {
    const Option option = option_for(param);
    params.rows.push_back({(param.positional ? "" : "--") + option.name, option.value, option.help});
  }
  if (!params.rows.empty()) document.sections.push_back({.title = "Parameters", .table = params});
  document.sections.push_back(source_section(recipe.source));
  return report::render_text(document);
}

template <typename Entry>
std::string describe(const std::string& kind, const Entry& entry) {
  return report::render_text({.title = kind + " " + entry.name,
                              .subtitle = entry.summary,
                              .sections = {source_section(entry.source)}});
}

}  // namespace

int show_command(const Strings& args, const plan::World& world) {
  const Arguments arguments = parse_arguments(
      {.synopsis = "molrun show [recipe|image|dataset|site] NAME",
       .description =
           "Describe a recipe, an image, a dataset or a site. A recipe or a site may also be a YAML file.",
       .examples = {"molrun show gromacs-bench", "molrun show image pytorch"},
       .fewest_operands = 1,
       .most_operands = 2},
      args);
  const catalog::Catalog& catalog = world.catalog;
  const std::string kind_name = arguments.operands.size() == 2 ? arguments.operands.front() : "";
  const std::map<std::string, catalog::Kind> kinds{{"recipe", catalog::Kind::recipe},
                                                   {"image", catalog::Kind::image},
                                                   {"dataset", catalog::Kind::dataset},
                                                   {"site", catalog::Kind::site}};
  if (!kind_name.empty() && !kinds.contains(kind_name)) {
    fail(Fault::usage, "cannot show '" + kind_name + "'", suggest(kind_name, keys_of(kinds)));
  }
  const std::string& name = arguments.operands.back();
  const bool json = arguments.flag("json");
  const catalog::Kind kind = kind_name.empty() ? commands::kind_of_entry(name, catalog) : kinds.at(kind_name);
  if (kind == catalog::Kind::recipe) {
    print(json ? recipe_json(catalog.recipe(name)) : describe(catalog.recipe(name)));
  } else if (kind == catalog::Kind::image) {
    print(json ? image_json(catalog, name) : describe("Image", catalog.variants(name).front()));
  } else if (kind == catalog::Kind::dataset) {
    print(json ? dataset_json(catalog.dataset(name)) : describe("Dataset", catalog.dataset(name)));
  } else {
    print(json ? site_json(catalog.site(name)) : describe("Site", catalog.site(name)));
  }
  return 0;
}

}  // namespace molrun::cli
