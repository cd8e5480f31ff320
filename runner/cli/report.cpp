// molrun report
#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "execution/run_index.hpp"
#include "execution/run_report.hpp"
#include "report/html.hpp"
#include "report/terminal.hpp"

namespace molrun {

int report_command(const Strings& args, const World& world) {
  const Arguments arguments = parse_arguments(
      {.synopsis = "molrun report [RUN...] [--out FILE]",
       .description =
           "Report on a run and rebuild its report.html, or compare several runs. RUN is last unless given.",
       .options = {{"out", "FILE", "Write the report as an HTML page to this new file"}},
       .examples = {"molrun report", "molrun report one-thread two-threads --out scaling.html"}},
      args);
  fs::path page = arguments.last("out");
  if (is_present(page)) fail(Fault::usage, page.string() + ": already exists", "give --out a new name");

  std::vector<Record> records;
  for (const std::string& name : arguments.operands.empty() ? Strings{"last"} : arguments.operands) {
    records.push_back(observe(RunIndex(world.environment).find(name)));
  }
  const Document document = records.size() == 1 ? full_report(records[0]) : comparison_report(records);
  if (!page.empty()) {
    page = absolute_path(page);
    write_file(page, render_html(document, records[0].folder));
  } else if (const RunFolder run(records[0].folder);
             records.size() == 1 && ::access(run.path().c_str(), W_OK) == 0) {
    page = run.report_file();
    run.write_report(records[0]);
  }

  if (arguments.flag("json")) {
    print(report_json(records, page));
  } else {
    print(render_text(document) + (page.empty() ? "" : "\n" + render_table({.rows = {{"Report:", page}}})));
  }
  return 0;
}

}  // namespace molrun
