// The folders that runs write in, read from, and share.
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "doctor/doctor.hpp"
#include "host/file_systems.hpp"
#include "host/leases/folder.hpp"
#include "host/processes.hpp"
#include "plan/storage_access.hpp"

namespace molrun::doctor {
namespace {

constexpr std::int64_t run_bytes = std::int64_t{5} << 30U;

std::string with_type(const fs::path& path, const fs::path& root) {
  const std::string type = host::file_system_of(path, root).type;
  return path.string() + (type.empty() ? "" : " (" + type + ")");
}

CheckResult check_runs(const DoctorContext& context) {
  const fs::path folder = plan::data_folder(context.request, context.world.environment) / "runs";
  if (const auto problem = plan::why_no_runs_in(folder)) return {"runs", Health::failed, *problem};
  return check_space("runs", folder, run_bytes,
                     "point MOLRUN_HOME at other storage, or give each run an --out there", context.root);
}

CheckResult check_leases(const DoctorContext& context) {
  const fs::path folder = host::lease_folder(context.world.environment, context.request.site.leases);
  if (const auto problem = plan::why_no_leases_in(folder)) return {"leases", Health::failed, *problem};
  const std::string fix = plan::lease_folder_fix(folder);
  const auto found = [&](Health health, const std::string& what) {
    return CheckResult{"leases", health, {folder.string() + " " + what, health == Health::ok ? "" : fix}};
  };
  struct stat status {};
  if (::lstat(folder.c_str(), &status) != 0) return found(Health::ok, "is made by the first lease");
  if ((status.st_mode & (S_IWGRP | S_IWOTH)) == 0) return found(Health::warning, "is closed to other users");
  if ((status.st_mode & S_ISVTX) == 0) return found(Health::warning, "lets any user remove another's lease");
  if (status.st_uid != 0 && status.st_uid != ::geteuid()) {
    return found(Health::warning,
                 "belongs to " + host::user_name(status.st_uid) + ", who can remove anyone's lease");
  }
  if (host::is_on_network(host::file_system_of(folder, context.root))) {
    return {"leases",
            Health::warning,
            {with_type(folder, context.root) + " is on the network, whose locks are less sure",
             "set 'leases' in the site's profile to a folder on a local disk"}};
  }
  return found(Health::ok, "is open to all users");
}

bool hides_processes(const fs::path& root) {
  return std::ranges::any_of(host::file_system_of("/proc", root).options, [](const std::string& option) {
    return option.starts_with("hidepid=") && !is_one_of(option, {"hidepid=0", "hidepid=off"});
  });
}

CheckResult check_readable(const std::string& topic, const fs::path& path, const fs::path& root) {
  if (const auto problem = plan::why_unreadable(path)) return {topic, Health::failed, *problem};
  if (!is_present(path)) {
    return {topic,
            Health::failed,
            {path.string() + " is not on this machine", "mount that storage, or choose another --site"}};
  }
  if (std::error_code ignored; fs::is_directory(path) && fs::is_empty(path, ignored)) {
    return {
        topic, Health::warning, {path.string() + " is empty", "if it is a mount point, mount its storage"}};
  }
  return {topic, Health::ok, {with_type(path, root) + " can be read"}};
}

}  // namespace

CheckResult check_space(const std::string& topic, const fs::path& folder, std::int64_t wanted_bytes,
                        const std::string& fix, const fs::path& root) {
  std::error_code unknown;
  const auto free = static_cast<std::int64_t>(fs::space(host::nearest_present(folder), unknown).available);
  if (unknown) return {topic, Health::ok, {with_type(folder, root)}};
  const std::string text = fmt::format("{} has {} free", with_type(folder, root), gibibytes(free));
  if (free >= wanted_bytes) return {topic, Health::ok, {text}};
  return {topic,
          Health::warning,
          {text + ", less than the " + gibibytes(wanted_bytes) + " that it should",
           "free some space, or " + fix}};
}

void check_storage(const DoctorContext& context, CheckResults& findings) {
  findings.push_back(check_runs(context));
  const bool takes_leases = !plan::uses_queue(context.request);
  if (takes_leases) findings.push_back(check_leases(context));
  if (takes_leases && hides_processes(context.root)) {
    findings.push_back(
        {"leases",
         Health::warning,
         {"/proc hides other users' processes, so a container whose molrun and supervisor were both killed "
          "loses its lease",
          "an administrator mounts /proc without hidepid, or with a gid= that the users have"}});
  }
  for (const auto& [name, folder] : context.site.datasets) {
    findings.push_back(check_readable("dataset " + name, folder, context.root));
  }
  for (const catalog::Mount& bind : context.request.binds) {
    const auto is_dataset = [&](const auto& dataset) { return dataset.second == bind.source; };
    if (std::ranges::none_of(context.site.datasets, is_dataset) &&
        bind.source != plan::cache_folder(context.request)) {
      findings.push_back(check_readable("bind", bind.source, context.root));
    }
  }
}

}  // namespace molrun::doctor
