// molrun analyze mdlog
#include "commands/analyze/mdlog.hpp"

#include <fmt/core.h>

#include "cli/analyze/analyses.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "report/terminal.hpp"

namespace molrun::cli {
namespace {

template <typename Number>
std::string cell(const std::optional<Number>& number) {
  return number ? fmt::format("{}", *number) : "-";
}

std::string describe(const std::vector<NamedMdLog>& logs) {
  Table table{.header = {"file", "status", "ns/day", "atoms", "ranks", "threads", "version"}};
  std::string errors;
  for (const auto& [file, log] : logs) {
    table.rows.push_back({file, to_text(log.status), cell(log.ns_per_day), cell(log.atoms), cell(log.ranks),
                          cell(log.threads), log.version});
    if (!log.error.empty()) errors += fmt::format("\n{}: {}\n", file, log.error);
  }
  return report::render_table(table) + printable(errors);
}

}  // namespace

int analyze_mdlog_command(const Strings& args) {
  const Arguments arguments =
      parse_arguments({.synopsis = "molrun analyze mdlog FILE...",
                       .description = "Read logs of gmx mdrun: how each run ended, and its speed.",
                       .examples = {"molrun analyze mdlog md.log", "molrun analyze mdlog */md.log --json"},
                       .fewest_operands = 1},
                      args);
  std::vector<NamedMdLog> logs;
  logs.reserve(arguments.operands.size());
  for (const std::string& file : arguments.operands) {
    logs.push_back({file, commands::read_checked_mdlog(file)});
  }
  print(arguments.flag("json") ? mdlog_json(logs) : describe(logs));
  return 0;
}

}  // namespace molrun::cli
