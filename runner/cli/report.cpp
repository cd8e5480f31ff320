// molrun report
#include "commands/report.hpp"

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "report/terminal.hpp"

namespace molrun::cli {
namespace {

std::string format_report(const classes::ClassReport& report, bool as_json) {
  if (as_json) return class_report_json(report);
  Table files{.rows = {{"Report:", report.page_file}, {"Table:", report.table_file}}};
  if (!report.marks_file.empty()) files.rows.push_back({"For marking:", report.marks_file});
  return report::render_text(report.document) + "\n" + report::render_table(files);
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
       .description =
           "Report on a run and rebuild its report.html; of an unfinished run, show the results so far.\n"
           "RUN is last unless given. Several runs are compared. Given a class's hand-in folder, show\n"
           "who has handed in and who is stuck.",
       .options = {{"out", "FILE", "Write the report as an HTML page to this new file"},
                   {"methods", "", "Print only the run's methods paragraph, and its references as BibTeX"},
                   {"marks", "FILE", "Write a new CSV file for marking, with a row for each student",
                    "For a class"},
                   {"since", "DATE", "Count only runs that ended from then on, such as 2027-01-31",
                    "For a class"},
                   {"until", "DATE", "Count only runs that ended by then, such as '2027-01-31 17:00'",
                    "For a class"}},
       .examples = {"molrun report", "molrun report one-thread two-threads --out scaling.html",
                    "molrun report hand-in --marks marks.csv"}},
      args);
  if (arguments.flag("methods")) {
    if (arguments.operands.size() > 1 || arguments.has("out")) {
      fail(Fault::usage, "--methods prints the paragraph of one run", "name one, and leave out --out");
    }
    const auto [paragraph, bibtex] = commands::methods_of_named_run(arguments.operand(0, "last"), world);
    print(arguments.flag("json") ? values_json({{"methods", paragraph}, {"bibtex", bibtex}})
                                 : printable(paragraph + "\n" + (bibtex.empty() ? "" : "\n" + bibtex)));
    return 0;
  }
  const auto moment = [&](const std::string& name) {
    return arguments.has(name)
               ? at_place("--" + name, [&] { return classes::parse_moment(arguments.last(name)); })
               : "";
  };
  std::visit(
      [&](const auto& report) { print(format_report(report, arguments.flag("json"))); },
      commands::report_on(
          arguments.operands,
          {arguments.last("out"), arguments.last("marks"), {moment("since"), moment("until")}}, world));
  return 0;
}

}  // namespace molrun::cli
