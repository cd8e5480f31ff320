#include "preparation/mdp_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "support/error.hpp"

namespace molrun::preparation {
namespace {

std::string_view without_comment(std::string_view line) { return trim(line.substr(0, line.find(';'))); }

std::string mdp_key(std::string_view line) {
  std::string key = lower_case(trim(without_comment(line).substr(0, without_comment(line).find('='))));
  std::erase_if(key, [](char letter) { return letter == '-' || letter == '_'; });
  return key;
}

std::string mdp_value(std::string_view line) {
  line = without_comment(line);
  return lower_case(trim(line.substr(line.find('=') + 1)));
}

}  // namespace

MdpFile::MdpFile(const std::string& text, const std::string& name) : lines_(split(text, '\n')) {
  std::set<std::string> keys;
  for (std::size_t i = 0; i < lines_.size(); ++i) {
    const std::string_view line = without_comment(lines_[i]);
    if (line.empty()) continue;
    const std::string place = fmt::format("{}:{}: '{}'", name, i + 1, printable(line.substr(0, 60)));
    if (!contains(line, "=")) {
      fail(Fault::usage, place + " is not an mdp setting",
           "write NAME = VALUE, or put a ; in front of a comment");
    }
    const std::string key = mdp_key(line);
    const std::string value = mdp_value(line);
    if (value.empty()) continue;
    if (!keys.insert(key).second) {
      fail(Fault::usage, place + " repeats a setting of an earlier line", "remove one of the two");
    }
    const bool is_number = is_one_of(key, {"dt", "nsteps", "reft", "gentemp"});
    if (is_number && !std::ranges::all_of(words(value), [](const std::string& word) {
          return parse_number(word).has_value();
        })) {
      fail(Fault::usage, place + " has no plain number", "write it as 0.002 or 50000, with no comma or unit");
    }
  }
  if (keys.empty()) fail(Fault::usage, name + " has no settings", "give an mdp file");
  if (timestep() <= 0) {
    fail(Fault::usage, name + ": dt is not above 0", "give the time step in ps, such as 0.002");
  }
}

std::string MdpFile::get(const std::string& key) const {
  for (const std::string& line : lines_) {
    if (mdp_key(line) == mdp_key(key) && !mdp_value(line).empty()) return mdp_value(line);
  }
  return "";
}

void MdpFile::set(const std::string& key, const std::string& value) {
  std::erase_if(lines_, [&](const std::string& line) { return mdp_key(line) == mdp_key(key); });
  if (!lines_.empty() && lines_.back().empty()) lines_.pop_back();
  append(lines_, {key + " = " + value + "  ; set by molrun", ""});
}

std::optional<double> MdpFile::temperature() const {
  const bool has_thermostat =
      !is_one_of(get("tcoupl"), {"", "no"}) || is_one_of(get("integrator"), {"sd", "bd"});
  const Strings values = words(get("ref-t"));
  return has_thermostat && !is_minimisation() && !values.empty() ? parse_number(values[0]) : std::nullopt;
}

}  // namespace molrun::preparation
