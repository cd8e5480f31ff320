#include "runtimes/modules.hpp"

#include "host/sysfs.hpp"
#include "runtimes/host_setup.hpp"
#include "runtimes/module_list.hpp"

namespace molrun::runtimes {

Strings available_modules(const std::string& word, const Strings& loaded, const catalog::Cluster& cluster,
                          const Environment& environment) {
  const Output output = capture_with({.modules = loaded}, {"module", "-t", "avail"}, cluster, environment);
  return output.exit_code == 0 ? parse_module_list(output.out + "\n" + output.err, word) : Strings{};
}

Output capture_with(const catalog::HostSetup& setup, const Strings& argv, const catalog::Cluster& cluster,
                    const Environment& environment) {
  Strings script{define_module};
  if (cluster.purge_modules) script.emplace_back("module purge");
  if (!cluster.modules.empty()) script.push_back("module load " + shell_line({cluster.modules}));
  for (const std::string& line : script_for(setup, host::system_root(environment), environment).lines) {
    script.push_back(line + " || exit");
  }
  script.push_back(shell_line({argv}));
  return capture({{"timeout", "60", "bash", "-c", join(script, "\n")}});
}

}  // namespace molrun::runtimes
