// molrun analyze mdlog
#include <fmt/core.h>

#include "cli/analyze/analyses.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "report/terminal.hpp"

namespace molrun {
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
  return render_table(table) + printable(errors);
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
  for (const std::string& file : arguments.operands) {
    require_file(file);
    const MdLog log = read_mdlog(file);
    // An empty log is that of a run which died before it wrote anything.
    if (!log.recognised && !fs::is_empty(file)) {
      fail(Fault::usage, file + ": not a log of gmx mdrun",
           "give the file that mdrun wrote with -g, usually md.log");
    }
    logs.push_back({file, log});
  }
  print(arguments.flag("json") ? mdlog_json(logs) : describe(logs));
  return 0;
}

}  // namespace molrun
