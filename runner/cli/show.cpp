// molrun show
#include <set>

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
      {.synopsis = "molrun show [recipe|image|dataset|site] NAME",
       .description =
           "Describe a recipe, an image, a dataset or a site. A recipe or a site may also be a YAML file.",
       .examples = {"molrun show gromacs-bench", "molrun show image pytorch"},
       .fewest_operands = 1,
       .most_operands = 2},
      args);
  const Catalog& catalog = world.catalog;
  const std::string sort = arguments.operands.size() == 2 ? arguments.operands.front() : "";
  const std::map<std::string, Kind> sorts{
      {"recipe", Kind::recipe}, {"image", Kind::image}, {"dataset", Kind::dataset}, {"site", Kind::site}};
  if (!sort.empty() && !sorts.contains(sort)) {
    fail(Fault::usage, "cannot show '" + sort + "'", suggest(sort, keys_of(sorts)));
  }
  const std::string& name = arguments.operands.back();
  const bool json = arguments.flag("json");
  std::set<std::string> known;
  const auto is_a = [&](Kind kind) {
    const Strings names = keys_of(catalog.entries(kind));
    known.insert(names.begin(), names.end());
    return sort.empty() ? known.contains(name) : sorts.at(sort) == kind;
  };
  if (is_a(Kind::recipe) || (sort.empty() && (is_yaml_file_name(name) || contains(name, "/")))) {
    print(json ? recipe_json(catalog.recipe(name)) : describe(catalog.recipe(name)));
  } else if (is_a(Kind::image) || (sort.empty() && contains(name, "@"))) {
    print(json ? image_json(catalog, name) : describe("Image", catalog.variants(name).front()));
  } else if (is_a(Kind::dataset)) {
    print(json ? dataset_json(catalog.dataset(name)) : describe("Dataset", catalog.dataset(name)));
  } else if (is_a(Kind::site)) {
    print(json ? site_json(catalog.site(name)) : describe("Site", catalog.site(name)));
  } else {
    fail(Fault::usage, "there is no recipe, image, dataset or site '" + name + "'",
         suggest(name, {known.begin(), known.end()}));
  }
  return 0;
}

}  // namespace molrun
