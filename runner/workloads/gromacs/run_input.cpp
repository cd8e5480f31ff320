#include "workloads/gromacs/run_input.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "support/error.hpp"

namespace molrun::workloads {
namespace {

// Of a dump that may have gigabytes: the settings, the box, every constraint, and one of each other term.
constexpr const char* excerpt =
    R"(/^x \(/q; /^ +[#a-zA-Z-]+ += |^ *(acc:|nfreeze:|deform\[|box\[|grp\[(Energy|Compressed)|moltype \(|0 type=)|\(CONSTR\)|name="CA"|ptype= *Shell/p)";

struct Dump {
  std::map<std::string, std::string> settings;
  std::set<std::string> terms;                 // such as BONDS and VSITE3
  std::array<std::array<double, 3>, 3> box{};  // its three vectors
  std::int64_t energy_groups = 1;
  std::string saved_groups;
  bool has_alpha_carbons = false;
  bool has_shells = false;
  bool has_frozen_atoms = false;
  bool is_driven = false;  // accelerated, or deformed
  bool has_coupled_constraints = false;
};

// Bonds to hydrogen are stars of up to three. With more, atoms cannot be updated in small groups.
bool are_coupled(const std::vector<std::pair<std::string, std::string>>& constraints) {
  std::map<std::string, int> degree;
  for (const auto& [a, b] : constraints) {
    ++degree[a];
    ++degree[b];
  }
  return std::ranges::any_of(constraints, [&](const auto& pair) {
    const auto [least, most] = std::minmax(degree.at(pair.first), degree.at(pair.second));
    return least > 1 || most > 3;
  });
}

// From "box[ 0]={ 4.0, 0.0, 0.0}".
std::array<double, 3> vector_in(std::string_view line) {
  Strings row = split(replace_all(std::string(line.substr(line.find('{') + 1)), "}", ""), ',');
  row.resize(3);
  const auto number = [&](std::size_t i) { return parse_number(trim(row[i])).value_or(0); };
  return {number(0), number(1), number(2)};
}

// The distance between the box's faces along x and along y, as a share of its length there.
std::pair<double, double> skew_of(const Dump& dump) {
  const std::array<double, 3>& b = dump.box[1];
  const std::array<double, 3>& c = dump.box[2];
  if (b[1] <= 0 || c[2] <= 0) return {1, 1};
  return {1 / std::hypot(1.0, b[0] / b[1], (c[0] - c[1] * b[0] / b[1]) / c[2]),
          1 / std::hypot(1.0, c[1] / c[2])};
}

Dump read_dump(const fs::path& file) {
  Dump dump;
  std::vector<std::pair<std::string, std::string>> constraints;  // of one kind of molecule
  const auto end_molecule = [&] {
    dump.has_coupled_constraints |= are_coupled(std::exchange(constraints, {}));
  };
  const Pattern term(R"(type=\d+ \((\w+)\))");
  const Pattern groups(R"(^grp\[Energy.*nr=(\d+))");
  const Pattern drive(R"(^\s*(acc:|deform\[.*\{).*[1-9])", Pattern::Use::match);
  const Pattern saved(R"(^grp\[Compressed.*name=\[ (.+) rest\])");
  std::size_t box_rows = 0;
  for_each_line(file, [&](std::string_view line) {
    const Strings parts = words(line);
    if (const auto name = term.find_in(line)) {
      dump.terms.insert(*name);
      if (*name == "CONSTR") constraints.emplace_back(parts.end()[-2], parts.back());
    } else if (parts.size() > 2 && parts[1] == "=") {
      dump.settings.emplace(parts[0], lower_case(parts[2]));
    } else if (trim(line).starts_with("box[") && box_rows < 3) {
      dump.box.at(box_rows++) = vector_in(line);
    } else if (const auto count = groups.find_in(line)) {
      dump.energy_groups = parse_integer(*count).value_or(1);
    } else if (const auto names = saved.find_in(line)) {
      dump.saved_groups = *names;
    } else if (contains(line, "moltype (")) {
      end_molecule();
    }
    dump.has_alpha_carbons |= contains(line, "name=\"CA\"");
    dump.has_shells |= contains(line, "Shell");
    dump.has_frozen_atoms |= contains(line, "nfreeze:") && contains(line, "Y");
    dump.is_driven |= drive.matches(line);
  });
  end_molecule();
  return dump;
}

bool has_dynamics(const Dump& dump) {
  return is_one_of(variable(dump.settings, "integrator"), {"md", "md-vv", "md-vv-avek", "sd", "bd"});
}

bool has_bonded_terms(const Dump& dump) {
  return std::ranges::any_of(words("BONDS ANGLES UREY_BRADLEY PDIHS RBDIHS IDIHS PIDIHS LJ14"),
                             [&](const std::string& term) { return dump.terms.contains(term); });
}

// As mdrun decides. Of pulling, free energies and constraints it takes some kinds that are ruled out here.
Obstacles obstacles_of(const Dump& dump) {
  const auto setting = [&](const char* name) { return variable(dump.settings, name); };
  const auto is_on = [&](const char* name) { return !is_one_of(setting(name), {"", "no", "false", "0"}); };
  const auto has_term = [&](const char* start) {
    return std::ranges::any_of(dump.terms, [&](const std::string& term) { return term.starts_with(start); });
  };
  const std::string integrator = setting("integrator");
  const bool is_dynamics = has_dynamics(dump);
  const bool has_groups = dump.energy_groups - parse_integer(setting("nwall")).value_or(0) > 1;
  const std::vector<std::tuple<const char*, bool, std::string>> rules{
      {"-nb", has_groups, "several energy groups"},
      {"-nb", integrator.starts_with("tpi"), "the integrator " + integrator},
      {"-pme", !setting("coulombtype").starts_with("pme"), "no PME"},
      {"-pme", setting("pme-order") != "4", "a PME order other than 4"},
      {"-pme", setting("vdw-type") == "pme", "PME for Lennard-Jones"},
      {"-pme", !is_dynamics, "the integrator " + integrator},
      {"-bonded", !has_bonded_terms(dump), "no bonded terms that a GPU computes"},
      {"-bonded", !is_dynamics, "the integrator " + integrator},
      {"-bonded", is_on("mts"), "multiple time steps"},
      {"-update", integrator != "md", "the integrator " + integrator},
      {"-update", setting("tcoupl") == "nose-hoover", "the Nose-Hoover thermostat"},
      {"-update", setting("pcoupl") == "mttk", "the MTTK barostat"},
      {"-update", is_on("mts"), "multiple time steps"},
      {"-update", has_term("VSITE"), "virtual sites"},
      {"-update", dump.has_frozen_atoms, "frozen atoms"},
      {"-update", dump.has_coupled_constraints || has_term("CONSTRNC"),
       "constraints on more than the bonds to hydrogen"},
      {"-update", has_term("CONSTR") && setting("constraint-algorithm") == "shake", "SHAKE"},
      {"-update", dump.is_driven || is_on("cos-acceleration"), "acceleration or deformation"},
      {"-update", dump.has_shells, "shells"},
      {"-update", has_term("ORIRES"), "orientation restraints"},
      {"-update", is_on("epsilon-surface"), "Ewald's surface correction"},
      {"-update", is_on("swapcoords"), "swapping of ions"},
      {"-update", is_on("pull"), "pulling"},
      {"-update", is_on("free-energy"), "free-energy perturbation"}};
  Obstacles obstacles;
  for (const auto& [option, applies, what] : rules) {
    if (applies) obstacles.emplace(option, "the .tpr file has " + what);
  }
  return obstacles;
}

Values read_result(const fs::path& file) {
  const Dump dump = read_dump(file);
  const auto number = [&](const char* name) {
    return parse_number(variable(dump.settings, name)).value_or(0);
  };
  if (number("#atoms") < 1) fail(Fault::work, "gmx dump could not read the .tpr file");
  Values result{
      {"atoms", static_cast<std::int64_t>(number("#atoms"))},
      {"box_x", dump.box[0][0]},
      {"box_y", dump.box[1][1]},
      {"box_z", dump.box[2][2]},
      {"skew_x", skew_of(dump).first},
      {"skew_y", skew_of(dump).second},
      {"list_radius", number("rlist")},
      {"steps", static_cast<std::int64_t>(number("nsteps"))},
      {"timestep", number("dt")},
      {"is_dynamics", has_dynamics(dump)},
      {"saved_groups", dump.saved_groups},
      {"has_pme", variable(dump.settings, "coulombtype").starts_with("pme")},
      {"has_fixed_list", number("verlet-buffer-tolerance") <= 0 || variable(dump.settings, "mts") == "true" ||
                             variable(dump.settings, "tcoupl") == "no" || number("nstlist") == 1},
      {"has_protein", dump.has_alpha_carbons && has_bonded_terms(dump)},
      {"writes_xtc", number("nstxout-compressed") > 0}};
  for (const auto& [option, reason] : obstacles_of(dump)) result["no" + option] = reason;
  return result;
}

}  // namespace

RunInput likely_run_input(int atoms) {
  const double side = std::cbrt(atoms / 100.0);
  return {.atoms = atoms, .box = {side, side, side}};
}

plan::Step reading_step(const std::string& name, const std::string& gmx, const fs::path& tpr) {
  const fs::path file = name + ".txt";
  return {
      .name = name,
      .summary = "See what " + tpr.filename().string() + " allows mdrun to do",
      .command = {{"sh", "-c", R"("$0" -quiet dump -s "$1" | sed -nE "$2" >"$3")", gmx, tpr, excerpt, file}},
      .outputs = {file},
      .read_result = [file](const fs::path& folder) { return read_result(folder / file); }};
}

RunInput run_input_of(const Values& result) {
  const auto number = [&](const char* name) { return to_number(result.at(name)).value_or(0); };
  const auto flag = [&](const char* name) { return result.at(name) == Value(true); };
  RunInput input{
      .atoms = static_cast<int>(number("atoms")),
      .box = {number("box_x"), number("box_y"), number("box_z")},
      .skew = {number_in(result, "skew_x").value_or(1), number_in(result, "skew_y").value_or(1), 1},
      .list_radius = number("list_radius"),
      .steps = static_cast<std::int64_t>(number("steps")),
      .timestep = number("timestep"),
      .is_dynamics = flag("is_dynamics"),
      .has_pme = flag("has_pme"),
      .has_fixed_list = flag("has_fixed_list"),
      .has_protein = flag("has_protein"),
      .writes_xtc = flag("writes_xtc"),
      .saved_groups = text_in(result, "saved_groups")};
  for (const auto& [name, value] : result) {
    if (name.starts_with("no-")) input.obstacles[name.substr(2)] = to_text(value);
  }
  return input;
}

}  // namespace molrun::workloads
