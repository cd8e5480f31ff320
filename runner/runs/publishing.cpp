#include "runs/publishing.hpp"

#include "classes/hand_in.hpp"
#include "report/csv.hpp"
#include "report/html.hpp"
#include "report/plot.hpp"
#include "run_report/run_report.hpp"
#include "run_report/scaling.hpp"
#include "runs/ranking.hpp"
#include "runs/run_page.hpp"
#include "support/console.hpp"

namespace molrun::runs {

void publish(const execution::RunFolder& run) {
  const execution::Record record = run.read();
  const bool has_ended = !execution::is_live(record.status);
  run.write_record(record);
  if (has_ended) write_report(run, record, page_of(record));
  if (!record.request.enrolment.hand_in.empty() && record.request.parent.empty()) {
    or_warn([&] { classes::hand_in(record, has_ended ? read_file(run.report_file()) : ""); });
  }
  if (has_ended && !record.points.empty()) {
    write_file(run.path() / "sweep.csv", report::render_csv(run_report::points_table(record)));
    if (const Table ranking = ranking_of(record); !ranking.rows.empty()) {
      write_file(run.path() / "ranking.csv", report::render_csv(ranking));
    }
  }
}

void write_report(const execution::RunFolder& run, const execution::Record& record,
                  const report::Document& page) {
  if (const auto scaling = run_report::scaling_of(record)) {
    write_file(run.path() / "scaling.csv", report::render_csv(scaling->table));
    if (!scaling->plot.series.empty()) {
      write_file(run.path() / run_report::scaling_plot, report::render_svg(scaling->plot));
    }
  }
  run.write_report(report::render_html(page, run.path()));
}

}  // namespace molrun::runs
