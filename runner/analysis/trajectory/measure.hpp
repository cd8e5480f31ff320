// The interface of a measure of a trajectory, such as the RMSD. Each measure is one file in measures/ and one
// line in measure_list.cpp. It describes its options and its results as data, and the command and the report
// are built from those.
#pragma once

#include <map>
#include <memory>
#include <variant>

#include "analysis/kernels/backend.hpp"
#include "analysis/plots.hpp"
#include "analysis/trajectory/reader.hpp"
#include "support/table.hpp"
#include "support/value.hpp"

namespace molrun::analysis {

// The kind of value that a measure's command-line option takes: none, an atom selection, or a length in nm.
enum class OptionType { flag, selection, length };

// The definition of a command-line option that requests or adjusts a measure, such as --rmsd.
struct MeasureOption {
  std::string name;  // without the dashes
  OptionType type = OptionType::flag;
  std::string help;
};

// Which atom positions a measure needs from each frame, and how they have to be prepared.
enum class MeasureInput {
  stored,     // FramePositions::all, as in the file, for the atoms that its own options select
  whole,      // the same, with their molecules made whole
  selection,  // FramePositions::selection, the atoms of --select
  fitted,     // FramePositions::fitted as well, which is fitted on the atoms of --fit
};

// The values that the user gave for the measures' options, by name. An option that was not given is absent.
struct MeasureSettings {
  Values values;                          // lengths, in nm
  std::map<std::string, AtomList> atoms;  // selections

  [[nodiscard]] float length(const std::string& name, float fallback) const {
    return static_cast<float>(number_in(values, name).value_or(fallback));
  }
};

// The constructor arguments of every measure: the trajectory reader, the option values, the CPU or GPU
// kernels, and the memory budget. They outlive the measure.
struct MeasureContext {
  const TrajectoryReader& reader;
  const MeasureSettings& settings;
  Backend& backend;
  std::uint64_t free_bytes;  // of memory
};

// The table and the plots that one measure contributes to the report.
struct MeasureSection {
  std::string title;
  Table table;
  std::map<std::string, std::variant<LinePlot, HeatMap>> plots;  // by the name of the file, without .svg
};

// The output of one measure: its metrics, its data files and its section of the report.
struct MeasureResults {
  Values metrics;
  std::map<std::string, std::variant<TextSource, Table>> files;  // by name; a Table is written as CSV
  MeasureSection section;
  std::shared_ptr<const void> storage;  // owns any large data that the files and plots only refer to
};

// The interface of one calculation over a trajectory's frames, such as the RMSD. Implementations derive from
// MeasureWith, below.
class Measure {
 public:
  virtual ~Measure() = default;

  // Each thread calls this once, while others may already be at work.
  virtual FrameConsumer new_consumer() = 0;

  // Called once, after the last frame.
  virtual MeasureResults finish(const FramesRead& frames) = 0;
};

// The base class for implementing a measure. Each thread accumulates its frames in a `Batch` of its own, and
// the batches are then merged in order.
template <typename Batch>
class MeasureWith : public Measure {
 public:
  FrameConsumer new_consumer() final {
    const auto batch = std::make_shared<Batch>();
    return {.add = [this, batch](const FramePositions& frame) { add(frame, *batch); },
            .merge = [this, batch] { merge(*batch); }};
  }

 private:
  // Runs on several threads at once, so it must not read what merge() writes.
  virtual void add(const FramePositions& frame, Batch& batch) const = 0;

  // Moves the batch into the totals, and leaves it empty. Batches arrive one at a time, in the file's order.
  virtual void merge(Batch& batch) = 0;
};

// A measure's entry in the list of measures: its options, the positions that it needs, and its factory.
struct MeasureKind {
  std::vector<MeasureOption> options;  // the first asks for the measure, and the others adjust it
  MeasureInput input = MeasureInput::selection;
  bool is_default = false;        // it runs if no measure is asked for
  bool is_slow = false;           // a frame takes far longer than reading it, so threads take one at a time
  std::string instead_of_select;  // the hint for a user who gives --select, if this measure ignores that
  std::unique_ptr<Measure> (*create)(const MeasureContext&) = nullptr;  // may refuse the input

  [[nodiscard]] bool uses_selection() const { return input == MeasureInput::selection || uses_fit(); }
  [[nodiscard]] bool uses_fit() const { return input == MeasureInput::fitted; }
};

// For MeasureKind::create.
template <typename Derived>
std::unique_ptr<Measure> create_measure(const MeasureContext& context) {
  return std::make_unique<Derived>(context);
}

// All measures, in the order of their sections in the report.
const std::vector<MeasureKind>& measure_kinds();

}  // namespace molrun::analysis
