#include "host/scratch.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <tuple>

#include "host/file_systems.hpp"
#include "host/slurm.hpp"
#include "support/error.hpp"

namespace molrun::host {
namespace {

fs::path own_folder_in(const fs::path& scratch) { return scratch / fmt::format("molrun-{}", ::geteuid()); }

bool is_anothers(const fs::path& path) {
  struct stat status {};
  return ::lstat(path.c_str(), &status) == 0 && (status.st_uid != ::geteuid() || !S_ISDIR(status.st_mode));
}

bool is_on_node(const Environment& environment) {
  return allocation_of(environment).value_or(Allocation{}).on_node;
}

// By size and not by free space, so that every molrun of a job makes the same choice. A folder in memory
// comes last, since its files count against the job's memory.
fs::path on_largest_disk(const Strings& folders) {
  fs::path best = "/tmp";
  std::pair<bool, std::uintmax_t> best_rank;
  for (const fs::path folder : folders) {
    if (!folder.is_absolute() || ::access(folder.c_str(), W_OK | X_OK) != 0) continue;
    const FileSystem system = file_system_of(folder, "/");
    if (is_on_network(system) || is_anothers(own_folder_in(folder))) continue;
    std::error_code unknown;
    const std::pair rank(system.type != "tmpfs", fs::space(folder, unknown).capacity);
    if (!unknown && rank > best_rank) std::tie(best, best_rank) = std::tie(folder, rank);
  }
  return best;
}

}  // namespace

fs::path scratch_folder(const Environment& environment) {
  if (const std::string named = variable(environment, scratch_variable); !named.empty()) {
    return fs::absolute(named);
  }
  const std::string temporary = variable(environment, "TMPDIR");
  if (!is_on_node(environment)) {
    const bool is_usable = !temporary.empty() && !is_on_network(file_system_of(temporary, "/"));
    return is_usable ? fs::absolute(temporary) : on_largest_disk({"/tmp", "/var/tmp"});
  }
  return on_largest_disk({temporary, variable(environment, "SLURM_TMPDIR"), "/tmp", "/local", "/scratch",
                          "/scratch/local", "/localscratch", "/raid", "/var/tmp"});
}

fs::path own_scratch_folder(const Environment& environment) {
  return own_folder_in(scratch_folder(environment));
}

void make_own_scratch_folder(const Environment& environment) {
  const fs::path folder = own_scratch_folder(environment);
  make_folders(folder.parent_path());
  if (::mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) fail_on_file("create", folder, errno);
  if (is_anothers(folder)) {
    fail(Fault::machine, folder.string() + " is not a folder of yours, so molrun keeps no image in it",
         "point MOLRUN_SCRATCH at another folder on a local disk");
  }
}

bool needs_scratch(const fs::path& usual, const Environment& environment) {
  return is_on_node(environment) || is_on_network(file_system_of(usual, "/"));
}

}  // namespace molrun::host
