#include "host/file_systems.hpp"

#include "host/sysfs.hpp"

namespace molrun {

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
  return is_one_of(system.type,
                   {"nfs", "nfs4", "cifs", "smb3", "lustre", "gpfs", "beegfs", "ceph", "wekafs", "panfs"});
}

fs::path nearest_present(fs::path path) {
  while (!is_present(path) && path.has_relative_path()) path = path.parent_path();
  return path;
}

}  // namespace molrun
