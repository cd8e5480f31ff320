#include "host/file_systems.hpp"

#include <fmt/core.h>

#include "host/sysfs.hpp"
#include "support/error.hpp"

namespace molrun::host {

FileSystem file_system_of(const fs::path& path, const fs::path& root) {
  std::error_code unreadable;
  const fs::path real = fs::weakly_canonical(path, unreadable);
  FileSystem found;
  fs::path deepest;
  for (const std::string& line : split(read_attribute(root / "proc/self/mounts"), '\n')) {
    const Strings fields = words(line);  // source, mount point, type, options
    if (fields.size() < 4) continue;
    const fs::path point = replace_all(fields[1], R"(\040)", " ");
    if (!is_within(unreadable ? path : real, point) || !is_within(point, deepest)) continue;
    deepest = point;
    found = {fields[2], split(fields[3], ',')};
  }
  return found;
}

bool is_on_network(const FileSystem& system) {
  return is_one_of(system.type, {"nfs", "nfs4", "cifs", "smb3", "lustre", "gpfs", "beegfs", "ceph", "wekafs",
                                 "panfs", "fuse.nfs", "fuse.sshfs", "fuse.glusterfs", "fuse.ceph-fuse"});
}

void require_space(const fs::path& folder, std::int64_t bytes, const std::string& purpose,
                   const std::string& fix) {
  std::error_code unknown;
  const auto free = static_cast<std::int64_t>(fs::space(nearest_present(folder), unknown).available);
  if (unknown || free >= bytes) return;
  fail(Fault::machine,
       fmt::format("{} needs about {} in {}, which has {} free", purpose, format_bytes(bytes),
                   folder.string(), format_bytes(free)),
       "free some space, or " + fix);
}

fs::path nearest_present(fs::path path) {
  while (!is_present(path) && path.has_relative_path()) path = path.parent_path();
  return path;
}

}  // namespace molrun::host
