#include "commands/analyze/mdlog.hpp"

#include "support/error.hpp"

namespace molrun::commands {

analysis::MdLog read_checked_mdlog(const fs::path& file) {
  require_file(file);
  analysis::MdLog log = analysis::read_mdlog(file);
  if (!log.recognised && !fs::is_empty(file)) {
    fail(Fault::usage, file.string() + ": not a log of gmx mdrun",
         "give the file that mdrun wrote with -g, usually md.log");
  }
  return log;
}

}  // namespace molrun::commands
