#include "runs/publishing.hpp"

#include "classes/hand_in.hpp"
#include "report/csv.hpp"
#include "report/html.hpp"
#include "report/plot.hpp"
#include "run_report/run_report.hpp"
#include "run_report/scaling.hpp"
#include "support/console.hpp"

namespace molrun {

void publish(const RunFolder& run) {
  const Record record = run.read();
  const bool has_ended = !is_live(record.status);
  run.write_record(record);
  if (has_ended) write_report(run, record);
  if (!record.request.enrolment.hand_in.empty() && record.request.parent.empty()) {
    or_warn([&] { hand_in(record, has_ended ? read_file(run.report_file()) : ""); });
  }
  if (has_ended && !record.points.empty()) write_file(run.path() / "sweep.csv", render_csv(points_table(record)));
}

void write_report(const RunFolder& run, const Record& record) {
  if (const auto scaling = scaling_of(record)) {
    write_file(run.path() / "scaling.csv", render_csv(scaling->table));
    if (!scaling->plot.series.empty()) write_file(run.path() / scaling_plot, render_svg(scaling->plot));
  }
  run.write_report(render_html(full_report(record), run.path()));
}

}  // namespace molrun
