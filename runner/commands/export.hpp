// molrun export
#pragma once

#include "plan/world.hpp"
#include "support/table.hpp"

namespace molrun::commands {

// Which run to pack, and where.
struct ExportCommand {
  std::string run;
  std::optional<fs::path> file;  // if not one named after the run's folder, in the current folder
  bool takes_large_files = false;
};

// The zip file that was written.
struct Export {
  fs::path file;
  std::int64_t files = 0;
  Table left_out;  // the name of each file or folder, and why
};

// Packs the run's folder with its methods, its references and how to reproduce it. It overwrites nothing.
Export export_run(const ExportCommand& command, const plan::World& world);

}  // namespace molrun::commands
