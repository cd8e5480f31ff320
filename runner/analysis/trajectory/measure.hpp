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

// The kind of value that a measure's command-line option takes. `selection_pairs` may be given several times.
enum class OptionType { flag, selection, selection_pair, selection_pairs, length, angle, file };

// The definition of a command-line option that requests or adjusts a measure, such as --rmsd.
struct MeasureOption {
  std::string name;  // without the dashes
  OptionType type = OptionType::flag;
  std::string help;
  std::string default_selection;  // if the option itself takes no selection, --select replaces this
};

// The name under which an option's selection is kept, if the option has several. `index` counts from zero.
std::string selection_key(const std::string& option, std::size_t index);

// The atoms of one selection, which may be others in each frame.
struct SelectedAtoms {
  std::string key;
  const AtomList& possible;

  [[nodiscard]] const AtomList& in(const FramePositions& frame) const {
    const auto dynamic = frame.dynamic.find(key);
    return dynamic == frame.dynamic.end() ? possible : dynamic->second;
  }
};

// Which atom positions a measure needs from each frame, and how they have to be prepared.
enum class MeasureInput {
  stored,           // FramePositions::all, as in the file, for the atoms that its own options select
  stored_residues,  // the same for the whole residues of those atoms
  whole,            // as `stored`, with their molecules made whole
  selection,        // FramePositions::selection, the atoms of --select
  fitted,           // FramePositions::fitted as well, which is fitted on the atoms of --fit
};

// The values that the user gave for the measures' options, by name. An option that was not given is absent.
struct MeasureSettings {
  Values values;                             // lengths in nm, angles in degrees, flags and files
  AtomsByOption atoms;                       // of selections; for a dynamic one, all that it can ever have
  std::map<std::string, std::string> texts;  // of those selections, as typed

  [[nodiscard]] float number(const std::string& name, float fallback) const {
    return static_cast<float>(number_in(values, name).value_or(fallback));
  }

  [[nodiscard]] SelectedAtoms selected(const std::string& option, std::size_t index = 0) const {
    return {selection_key(option, index), atoms.at(selection_key(option, index))};
  }
};

// The constructor arguments of every measure: the trajectory reader, the option values, the CPU or GPU
// kernels, and the memory budget. They outlive the measure.
struct MeasureContext {
  const TrajectoryReader& reader;
  const MeasureSettings& settings;
  Backend& backend;
  std::uint64_t free_bytes;  // of memory

  // The kernels for finding the neighbours of so many atoms in every frame.
  [[nodiscard]] Kernels& kernels_for_neighbours(std::size_t atoms, float cutoff) const;
};

inline constexpr std::size_t most_pairs_in_report = 10;

// "in 85% of the frames"
std::string in_frames(std::size_t count, const FramesRead& frames);

// A table that is too long for memory, as its header and a function that passes each row to a visitor.
struct LongTable {
  Strings header;
  std::function<void(const std::function<void(const Strings&)>&)> rows;
};

// The table and the plots that one measure contributes to the report.
struct MeasureSection {
  std::string title;
  Table table;
  std::map<std::string, std::variant<LinePlot, HeatMap>> plots;  // by the name of the file, without .svg
  std::optional<Film> film;
};

// The output of one measure: its metrics, its data files and its section of the report.
struct MeasureResults {
  Values metrics;
  std::map<std::string, std::variant<TextSource, Table, LongTable>>
      files;  // by name; a table is written as CSV
  MeasureSection section;
  Strings warnings;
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
  bool takes_dynamic = false;     // its selections may change with the frame
  bool fits_by_itself = false;    // on the atoms of --fit, if that is given
  std::string instead_of_select;  // the hint for a user who gives --select, if this measure ignores that
  std::unique_ptr<Measure> (*create)(const MeasureContext&) = nullptr;  // may refuse the input

  // The keys of MeasureSettings::atoms that it reads.
  [[nodiscard]] Strings selection_keys(const MeasureSettings& settings) const;

  [[nodiscard]] bool takes_stored_positions() const { return input <= MeasureInput::stored_residues; }
  [[nodiscard]] bool uses_selection() const { return input == MeasureInput::selection || uses_fit(); }
  [[nodiscard]] bool uses_fit() const { return input == MeasureInput::fitted; }

  // Whether --select and --fit change what it does.
  [[nodiscard]] bool follows_select() const {
    return uses_selection() || !options.front().default_selection.empty();
  }
  [[nodiscard]] bool follows_fit() const { return uses_fit() || fits_by_itself; }
};

// For MeasureKind::create.
template <typename Derived>
std::unique_ptr<Measure> create_measure(const MeasureContext& context) {
  return std::make_unique<Derived>(context);
}

// All measures, in the order of their sections in the report.
const std::vector<MeasureKind>& measure_kinds();

}  // namespace molrun::analysis
