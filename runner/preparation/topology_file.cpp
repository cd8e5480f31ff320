#include "preparation/topology_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "preparation/structure_file.hpp"
#include "support/error.hpp"
#include "support/pattern.hpp"

namespace molrun::preparation {
namespace {

constexpr std::size_t most_topology_bytes = 500'000'000;
constexpr std::size_t most_includes = 10'000;

// Follows #define, #ifdef, #ifndef, #else and #endif.
class Conditions {
 public:
  void read(const Strings& directive) {
    const std::string& word = directive[0];
    const std::string name = directive.size() > 1 ? directive[1] : "";
    if (word == "#ifdef" || word == "#ifndef") open_.push_back(defined_.contains(name) == (word == "#ifdef"));
    if (word == "#else" && !open_.empty()) open_.back().flip();
    if (word == "#endif" && !open_.empty()) open_.pop_back();
    if (word == "#define" && hold()) defined_.insert(name);
  }

  [[nodiscard]] bool hold() const { return std::ranges::find(open_, false) == open_.end(); }

 private:
  std::vector<bool> open_;
  std::set<std::string> defined_;
};

// Pastes the files that a topology includes into it.
class IncludeReader {
 public:
  void read(const fs::path& file, const fs::path& copy_folder) {
    if (std::ranges::count(open_files_, file) > 0 || result.includes.size() > most_includes ||
        result.text.size() > most_topology_bytes) {
      fail(Fault::usage, file.string() + " includes itself, or the topology has over 10,000 files or 500 MB",
           "check its #include lines");
    }
    open_files_.push_back(file);
    int number = 0;
    for (const std::string& line : split(read_text(file), '\n')) {
      ++number;
      const bool is_directive = trim(line).starts_with('#');
      if (is_directive) conditions_.read(words(line));
      const auto name = is_directive ? include_.find_in(line) : std::nullopt;
      if (!name || !at_place(fmt::format("{}:{}", file.string(), number),
                             [&] { return include(*name, file, copy_folder); })) {
        result.text += line + "\n";
      }
    }
    open_files_.pop_back();
  }

  StandaloneTopology result;

 private:
  // False if it is left to grompp.
  bool include(const std::string& name, const fs::path& from, const fs::path& copy_folder) {
    const fs::path wanted = replace_all(name, "\\", "/");
    std::vector<fs::path> parts(wanted.begin(), wanted.end());
    std::erase_if(parts, [](const fs::path& part) { return is_one_of(part.string(), {"/", ".", ".."}); });
    const auto tail = [&](std::size_t first) {
      fs::path path;
      for (std::size_t i = first; i < parts.size(); ++i) path /= parts[i];
      return path;
    };
    // A topology often names the folders of the machine on which it was made.
    const auto own_folder = std::ranges::find(parts, ".ff", &fs::path::extension);
    const auto longest_cut = static_cast<std::size_t>(own_folder - parts.begin());
    std::vector<fs::path> candidates{from.parent_path() / wanted};
    for (std::size_t first = 0; first <= longest_cut; ++first) {
      for (const fs::path& folder : {from.parent_path(), open_files_.front().parent_path()}) {
        candidates.push_back(folder / tail(first));
      }
    }
    std::error_code absent;
    const auto found = std::ranges::find_if(
        candidates, [&](const fs::path& path) { return fs::is_regular_file(path, absent); });
    if (found != candidates.end()) {
      if (found != candidates.begin()) result.relocated.push_back(printable(name));
      const fs::path copy = copy_folder / tail(0);
      result.includes.emplace_back(found->lexically_normal(), copy);
      read(found->lexically_normal(), copy.parent_path());
      return true;
    }
    if (own_folder != parts.end()) {  // one of GROMACS's force fields
      result.text += "#include \"" + tail(longest_cut).string() + "\"\n";
      return true;
    }
    if (!conditions_.hold()) return false;
    fail(Fault::usage, "there is no " + printable(name) + " to include",
         "put " + printable(wanted.filename().string()) + " beside the topology");
  }

  Pattern include_{R"(^\s*#\s*include\s*["<]([^">]+)[">])"};
  Conditions conditions_;
  std::vector<fs::path> open_files_;
};

}  // namespace

std::string section_of(std::string_view line) {
  line = trim(line);
  return line.starts_with('[') ? std::string(trim(line.substr(1, line.find(']') - 1))) : "";
}

void for_each_entry(const std::string& text,
                    const std::function<void(const std::string&, const Strings&)>& visit) {
  Conditions conditions;
  std::string section;
  for (const std::string& line : split(text, '\n')) {
    const Strings fields = words(line.substr(0, line.find(';')));
    if (fields.empty()) continue;
    if (fields[0].starts_with('#')) {
      conditions.read(fields);
    } else if (conditions.hold()) {
      const bool opens_section = fields[0].starts_with('[');
      if (opens_section) section = section_of(line);
      visit(section, opens_section ? Strings{} : fields);
    }
  }
}

StandaloneTopology read_with_includes(const fs::path& file) {
  IncludeReader reader;
  reader.read(file, "");
  return std::move(reader.result);
}

bool is_hydrogen(const TopologyAtom& atom) {
  const std::size_t letter = atom.name.find_first_not_of("0123456789");
  return letter != std::string::npos && atom.name[letter] == 'H';
}

TopologyContent parse_topology(const std::string& text) {
  TopologyContent content{.is_charmm = contains(text, "#include \"charmm") || contains(text, "_FF_CHARMM")};
  for_each_entry(text, [&](const std::string& name, const Strings& fields) {
    const std::string section = lower_case(name);
    const auto number = [&](std::size_t i) {
      return i < fields.size() ? parse_number(fields[i]).value_or(0) : 0;
    };
    if (fields.size() < 2) return;
    if (section == "defaults") content.is_charmm = number(3) == 1 && number(4) == 1 && number(1) == 2;
    if (section == "moleculetype") content.types.push_back({.name = fields[0]});
    if (section == "molecules") {
      content.molecules.emplace_back(
          fields[0], std::clamp<std::int64_t>(parse_integer(fields[1]).value_or(0), 0, INT32_MAX));
    }
    if (content.types.empty()) return;
    MoleculeType& type = content.types.back();
    if (section == "atoms" && fields.size() >= 5) {
      type.atoms.push_back({fields[4], fields[1], fields[3], fields[2], std::clamp(number(6), -1e3, 1e3)});
    }
    const auto is_atom = [&](std::size_t i) {
      return number(i) >= 1 && number(i) <= static_cast<double>(type.atoms.size());
    };
    if ((section == "bonds" || section == "constraints") && is_atom(0) && is_atom(1)) {
      type.bonds.emplace_back(static_cast<std::size_t>(number(0)) - 1,
                              static_cast<std::size_t>(number(1)) - 1);
    }
  });
  return content;
}

}  // namespace molrun::preparation
