#include "cli/output.hpp"

#include <unistd.h>

#include <cstdio>

#include "classes/hand_in.hpp"
#include "cli/json_output.hpp"
#include "report/terminal.hpp"
#include "run_report/run_report.hpp"
#include "support/console.hpp"

namespace molrun::cli {
namespace {

std::string where_next(const execution::Record& record) {
  const execution::RunFolder run(record.folder);
  const std::string folder = shell_quote(record.folder.string());
  Table table{.rows = {{"Folder:", record.folder}}};
  if (execution::is_live(record.status)) {
    table.rows.push_back({"Progress:", record.progress ? record.progress->text : "molrun status " + folder});
    table.rows.push_back({"Follow:", "molrun logs --follow " + folder});
  } else {
    if (is_present(run.report_file())) table.rows.push_back({"Report:", run.report_file()});
    if (const fs::path handed_in = classes::hand_in_folder_of(record); !handed_in.empty()) {
      const fs::path& whole = record.request.parent;
      table.rows.push_back(!whole.empty()
                               ? Strings{"To hand in:", "molrun resume " + shell_quote(whole.string())}
                           : record.status == execution::Status::succeeded
                               ? Strings{"Handed in:", handed_in}
                               : Strings{"To hand in:", "the run has to succeed first"});
    }
    if (record.status != execution::Status::succeeded && run.holds_run()) {
      table.rows.push_back({"Resume:", "molrun resume " + folder});
    }
  }
  return "\n" + report::render_table(table);
}

}  // namespace

void print(std::string_view text) {
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!written && errno != EPIPE) fail_on_file("write", "stdout", errno);
}

void print_as_it_is(std::string_view text) {
  if (::isatty(STDOUT_FILENO) != 1) return print(text);
  print(printable(replace_all(replace_all(std::string(text), "\r\n", "\n"), "\r", "\n")));
}

int print_result(const commands::RunResult& result, const Arguments& arguments) {
  if (const auto* outcome = std::get_if<runs::Outcome>(&result)) return print_outcome(*outcome, arguments);
  if (const auto* on_node = std::get_if<commands::RanOnNode>(&result)) return on_node->exit_code;
  print_plan(std::get<commands::RunPreview>(result), arguments);
  return 0;
}

int print_outcome(const runs::Outcome& outcome, const Arguments& arguments) {
  const execution::Record& record = outcome.record;
  if (record.error) complain(*record.error);
  print(arguments.flag("json")
            ? execution::encode(record)
            : "\n" + report::render_text(run_report::result_report(record)) + where_next(record));
  return outcome.exit_code;
}

void print_plan(const commands::RunPreview& preview, const Arguments& arguments) {
  if (arguments.flag("json")) {
    print(plan_json(preview.task, preview.plan, preview.explanation, preview.submission));
  } else if (arguments.flag("script")) {
    const std::string script = commands::preview_script(preview);
    for (const std::string& warning : preview.explanation.warnings) warn(warning);
    for (const Problem& problem : preview.explanation.problems) warn(format_problem(problem));
    print_as_it_is(script);
  } else {
    print(report::render_text(commands::preview_report(preview)));
  }
}

void print_status(const execution::Record& record, const Arguments& arguments) {
  print(arguments.flag("json") ? execution::encode(record)
                               : report::render_text(run_report::status_report(record)) + where_next(record));
}

}  // namespace molrun::cli
