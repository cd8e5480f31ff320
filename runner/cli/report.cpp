// molrun report
#include "commands/report.hpp"

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "report/terminal.hpp"

namespace molrun::cli {
namespace {

std::string format_report(const classes::ClassReport& report, bool as_json) {
  if (as_json) return table_json("students", report.table);
  return report::render_text(report.document) + "\n" +
         report::render_table({.rows = {{"Report:", report.page_file}, {"Table:", report.table_file}}});
}

std::string format_report(const commands::RunsReport& report, bool as_json) {
  const fs::path& page = report.page_file;
  if (as_json) return report_json(report.records, page);
  return report::render_text(report.document) +
         (page.empty() ? "" : "\n" + report::render_table({.rows = {{"Report:", page}}}));
}

}  // namespace

int report_command(const Strings& args, const plan::World& world) {
  const Arguments arguments = parse_arguments(
      {.synopsis = "molrun report [RUN...] [--out FILE]",
       .description = "Report on a run and rebuild its report.html, or compare several runs. RUN is last "
                      "unless given.\nOf a class's hand-in folder, say who has finished and who is stuck.",
       .options = {{"out", "FILE", "Write the report as an HTML page to this new file"}},
       .examples = {"molrun report", "molrun report one-thread two-threads --out scaling.html"}},
      args);
  std::visit([&](const auto& report) { print(format_report(report, arguments.flag("json"))); },
             commands::report_on(arguments.operands, arguments.last("out"), world));
  return 0;
}

}  // namespace molrun::cli
