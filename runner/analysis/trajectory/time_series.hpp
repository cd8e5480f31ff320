// For measures that give a few numbers for each frame: keeping those, and making results of them.
#pragma once

#include <array>

#include "analysis/trajectory/measure.hpp"
#include "support/disk_list.hpp"

namespace molrun::analysis {

inline constexpr const char* time_label = "Time (ps)";

// "0.1234 nm"
std::string format_nm(double length);

// A time in ps, to the femtosecond and without its unit.
std::string format_ps(double time);

// The file NAME.xvg with all columns. For the first column, which is in `unit`: the metrics NAME_mean and
// NAME_last, and a section with a plot.
MeasureResults time_series_results(const std::string& name, const XvgHeader& header, const std::string& unit,
                                   const RowSource& rows, const FramesRead& frames);

// The results of a measure over time, with `Columns` numbers for each frame. They are kept on the disk, so
// memory does not grow with the number of frames.
template <std::size_t Columns>
class TimeSeries {
 public:
  // The time and the measured values of one frame.
  struct Row {
    double time = 0;
    std::array<double, Columns> values{};
  };

  // The rows of consecutive frames that one thread has collected in memory.
  using Rows = std::vector<Row>;

  // Appends the rows, and leaves `rows` empty.
  void take(Rows& rows) {
    rows_->append(rows);
    rows.clear();
  }

  // For after the last take(). The source keeps the rows alive.
  [[nodiscard]] RowSource rows() const {
    return [rows = rows_](const RowVisitor& visit) {
      rows->for_each([&](const Row& row) { visit(row.time, row.values); });
    };
  }

 private:
  std::shared_ptr<DiskList<Row>> rows_ = std::make_shared<DiskList<Row>>();
};

}  // namespace molrun::analysis
