// molrun gpus
#include <unistd.h>

#include <csignal>
#include <thread>

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "cli/settings.hpp"
#include "host/sysfs.hpp"
#include "report/gpu_table.hpp"
#include "report/terminal.hpp"
#include "support/console.hpp"

namespace molrun::cli {
namespace {

std::vector<host::Claim> read_claims(const fs::path& folder) {
  std::vector<host::Claim> claims;
  or_warn([&] { claims = host::ClaimReader(folder, host::ClaimReader::Tidying::none).read(); });
  return claims;
}

std::string describe(const host::GpuSurvey& survey, const std::vector<host::Claim>& claims) {
  const Table queue = report::queue_table(claims);
  return (survey.gpus.empty() ? "no GPU found\n"
                              : report::render_table(report::gpu_table(survey.gpus, claims))) +
         (queue.rows.empty() ? "" : "\n" + report::render_table(queue));
}

// Until a signal ends molrun.
[[noreturn]] void watch(const fs::path& root, const fs::path& leases) {
  const std::string new_page = ::isatty(STDOUT_FILENO) == 1 ? "\x1b[H\x1b[J" : "\n";
  const host::Machine machine = host::read_machine();
  std::signal(SIGPIPE, SIG_DFL);  // also when its reader has gone, whatever the parent chose
  while (true) {
    print(join({new_page + local_time(timestamp()) + "  " + report::describe_load(host::read_load(), machine),
                describe(host::survey_gpus(root), read_claims(leases))},
               "\n\n"));
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
}

}  // namespace

int gpus_command(const Strings& args, const plan::World& world) {
  const Arguments arguments = parse_arguments(
      {.synopsis = "molrun gpus [--watch]",
       .description =
           "Show this machine's GPUs, who is using them, and who is waiting. ROCm need not be installed.",
       .options = {{"watch", "", "Refresh every second until Ctrl-C, and also show CPU load and free memory"},
                   site_option()},
       .examples = {"molrun gpus", "molrun gpus --watch"},
       .most_operands = 0},
      args);
  if (arguments.flag("watch") && arguments.flag("json")) {
    fail(Fault::usage, "--watch never ends, and --json prints one document", "give one of them");
  }
  const fs::path root = host::system_root(world.environment);
  const host::GpuSurvey survey = host::survey_gpus(root);
  for (const std::string& warning : survey.warnings) warn(warning);
  const catalog::Site site =
      commands::choose_site(arguments.given("site"), classes::joined_course(world.environment), world);
  const fs::path leases = host::lease_folder(world.environment, site.leases);
  if (arguments.flag("watch")) watch(root, leases);
  const std::vector<host::Claim> claims = read_claims(leases);
  print(arguments.flag("json") ? gpus_json(survey, claims) : describe(survey, claims));
  return 0;
}

}  // namespace molrun::cli
