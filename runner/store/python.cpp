#include "store/python.hpp"

#include "store/image_chain.hpp"
#include "store/store_lock.hpp"
#include "support/console.hpp"
#include "support/hash.hpp"

namespace molrun::store {
namespace {

// An environment cannot be moved, so it is made in its place and this is written last.
constexpr const char* finished = ".molrun-made";

}  // namespace

fs::path venv_for(const std::string& name, const catalog::PythonPackages& packages, const fs::path& data) {
  const std::string digest = digest_of({packages.python, packages.index, digest_of(packages.packages)});
  return data / "environments" / (name + "-" + digest.substr(0, 8));
}

bool is_made(const catalog::HostSetup& setup) {
  return setup.uv.packages.empty() || is_present(setup.venv / finished);
}

void provide_venv(const catalog::HostSetup& setup, const Environment& variables,
                  const Environment& environment, ToolRunner& tools) {
  if (is_made(setup)) return;
  if (!has_program(environment, "uv")) {
    fail(Fault::machine, "the site's Python environment is made with uv, which is not installed",
         "pip install --user uv; or name an environment of your own with --venv");
  }
  const StoreLock lock(setup.venv, "environment " + setup.venv.string());
  if (is_made(setup)) return;
  say("making the environment " + setup.venv.string() + "; this happens once");
  remove_tree(setup.venv);

  const catalog::PythonPackages& wanted = setup.uv;
  Command create{{"uv", "venv", "--no-project", setup.venv}, variables};
  if (is_offline(environment)) create.env["UV_OFFLINE"] = "1";
  Command install{{"uv", "pip", "install", "--python", setup.venv}, create.env};
  if (!wanted.python.empty()) append(create.argv, {"--python", wanted.python});
  if (!wanted.index.empty()) append(install.argv, {"--index", wanted.index});
  append(install.argv, wanted.packages);
  for (const Command& command : {create, install}) {
    if (tools.run("making the environment", command) != 0) {
      tools.fail_to("make the environment", "it needs the network, and MOLRUN_OFFLINE unset");
    }
  }
  write_file(setup.venv / finished, "");
}

}  // namespace molrun::store
