#include "store/store_paths.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "host/processes.hpp"

namespace molrun::store {
namespace {

// It belongs to one of these, and nobody else can change it.
bool is_safe(const fs::path& path, const Strings& owners) {
  struct stat status {};
  return ::lstat(path.c_str(), &status) == 0 && is_one_of(host::user_name(status.st_uid), owners) &&
         (S_ISLNK(status.st_mode) || (status.st_mode & (S_IWGRP | S_IWOTH)) == 0);
}

Strings owners_of(const StorePaths& stores) {
  Strings owners{host::user_name(::geteuid())};
  append(owners, stores.trusted);
  if (!is_one_of("root", owners)) owners.emplace_back("root");
  return owners;
}

}  // namespace

std::vector<fs::path> StorePaths::folders(const std::string& kind) const {
  std::vector<fs::path> found;
  for (const std::string& owner : shared.empty() ? Strings{} : owners_of(*this)) {
    const fs::path folder = shared / owner / kind;
    if (is_safe(shared / owner, {owner}) && is_safe(folder, {owner})) found.push_back(folder);
  }
  std::erase(found, own / kind);  // an instructor's own is in the class's store
  found.push_back(own / kind);
  return found;
}

std::optional<fs::path> StorePaths::find(const std::string& kind, const std::string& name) const {
  for (const fs::path& folder : folders(kind)) {
    const fs::path path = folder / name;
    if (::access(path.c_str(), R_OK) != 0) continue;
    if (folder == own / kind ||
        (is_safe(path, owners_of(*this)) && is_safe(fs::canonical(path), owners_of(*this)))) {
      return path;
    }
  }
  return std::nullopt;
}

fs::path StorePaths::destination(const std::string& kind) const {
  if (shared.empty()) return own / kind;
  const std::string user = host::user_name(::geteuid());
  const fs::path mine = shared / user;
  const fs::path above = is_present(shared) ? shared : shared.parent_path();
  std::error_code ignored;
  const bool is_usable = fs::exists(fs::symlink_status(mine, ignored))
                             ? is_safe(mine, {user})
                             : ::access(above.c_str(), W_OK | X_OK) == 0;
  return (is_usable ? mine : own) / kind;
}

fs::path StorePaths::make_destination(const std::string& kind) const {
  fs::path folder = destination(kind);
  // As /tmp is, so that every user can have a folder in it and none can remove another's.
  if (folder != own / kind && ::mkdir(shared.c_str(), 0777) == 0) ::chmod(shared.c_str(), 01777);
  make_sealed(folder);
  return folder;
}

void make_sealed(const fs::path& folder) {
  if (is_present(folder)) return;
  make_sealed(folder.parent_path());
  make_folders(folder);
  seal(folder);
}

void seal(const fs::path& path) {
  if (fs::is_symlink(path)) return;
  std::error_code ignored;  // some file systems have no modes
  fs::permissions(path, fs::perms::group_write | fs::perms::others_write, fs::perm_options::remove, ignored);
  for (const fs::path& inner : fs::directory_iterator(path, ignored)) seal(inner);
}

}  // namespace molrun::store
