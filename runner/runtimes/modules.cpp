#include "runtimes/modules.hpp"

#include <fmt/core.h>

#include "host/sysfs.hpp"
#include "runtimes/host_setup.hpp"
#include "runtimes/module_list.hpp"

namespace molrun::runtimes {

std::string load_job_modules(const catalog::Cluster& cluster) {
  if (cluster.modules.empty()) return "";
  const std::string setup = cluster.module_setup.empty() ? ""
                                                         : fmt::format("[ ! -r {0} ] || source {0}\n",
                                                                       shell_quote(cluster.module_setup));
  Strings load{"module", "load"};
  append(load, cluster.modules);
  return fmt::format("{}\n{}{}{}\n\n", define_module, setup, cluster.purge_modules ? "module purge\n" : "",
                     shell_line({load}));
}

Strings available_modules(const std::string& word, const Strings& loaded, const catalog::Cluster& cluster,
                          const Environment& environment) {
  const Output output = capture_with({.modules = loaded}, {"module", "-t", "avail"}, cluster, environment);
  return output.exit_code == 0 ? parse_module_list(output.out + "\n" + output.err, word) : Strings{};
}

Output capture_with(const catalog::HostSetup& setup, const Strings& argv, const catalog::Cluster& cluster,
                    const Environment& environment) {
  Strings script{define_module, load_job_modules(cluster)};
  for (const std::string& line : script_for(setup, host::system_root(environment), environment).lines) {
    script.push_back(line + " || exit");
  }
  script.push_back(shell_line({argv}));
  return capture({{"timeout", "60", "bash", "-c", join(script, "\n")}});
}

}  // namespace molrun::runtimes
