#include "execution/provision.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <set>

#include "host/file_systems.hpp"
#include "host/processes.hpp"
#include "plan/inputs.hpp"
#include "plan/sweep.hpp"
#include "runtimes/podman_lending.hpp"
#include "store/datasets.hpp"
#include "store/image_files.hpp"
#include "store/images.hpp"
#include "store/python.hpp"
#include "support/console.hpp"
#include "support/places.hpp"
#include "support/process.hpp"

namespace molrun {
namespace {

template <typename Work>
auto diagnosed(const Catalog& catalog, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(error.fault(), diagnose(error.problem(), error.problem().excerpt, catalog.signatures()));
  }
}

// Podman's store is one user's, and often one node's, so a cluster shares a copy for it to load.
std::string provide_to_engine(ImageStore& engine, const ExecutionEnvironment& execution, const Environment& environment,
                              ToolRunner& tools) {
  const ImageChain& chain = execution.image;
  const fs::path copy = image_file(chain.front(), ".tar", execution.stores);
  if (execution.is_remote) {
    return id_of_image_file(provide_image_file(chain, ".tar", execution.stores, &engine, environment, tools));
  }
  if (is_present(copy) && engine.find(chain.front().reference) != id_of_image_file(copy)) {
    say("loading image " + chain.front().image.name + " from " + copy.string());
    for (const Strings& arguments :
         {Strings{"load", "--input", copy},
          Strings{"tag", split(id_of_image_file(copy), ':').back(), chain.front().reference}}) {
      if (tools.run("loading the image", engine.command(arguments)) != 0) {
        tools.fail_to("load " + copy.string(), "remove it with molrun remove, and run again");
      }
    }
  }
  return provide_image(chain, engine, environment, tools);
}

void download_all(const std::set<std::string>& names, const Task& task, const World& world, bool agreed) {
  ToolRunner tools(user_places(world.environment).cache / "datasets.log");
  for (const std::string& name : names) {
    diagnosed(world.catalog, [&] {
      download_dataset(world.catalog.dataset(name), task.execution.stores, agreed, world.environment, tools);
    });
  }
}

}  // namespace

std::optional<std::string> provide_software(ExecutionEnvironment& execution, const Request& request, const World& world,
                                            const fs::path& log) {
  return diagnosed(world.catalog, [&]() -> std::optional<std::string> {
    ToolRunner tools(log);
    if (!request.storage.folder.empty()) make_folders(cache_folder(request));
    provide_venv(execution.setup, request.env, world.environment, tools);
    if (execution.image.empty() || !execution.image_is_settled) return std::nullopt;
    Runtime& runtime = *execution.runtime;
    if (ImageStore* engine = runtime.images()) {
      return provide_to_engine(*engine, execution, world.environment, tools);
    }
    execution.image_file = provide_image_file(execution.image, runtime.image_extension(), execution.stores,
                                              nullptr, world.environment, tools);
    return id_of_image_file(execution.image_file);
  });
}

void share_image(ExecutionEnvironment& execution, const World& world, const fs::path& log) {
  ToolRunner tools(log);
  Strings forms{".tar"};
  if (::geteuid() == 0 || is_one_of(user_name(::geteuid()), execution.stores.trusted)) {
    if (can_lend(world.environment)) {
      forms.emplace_back(lent_extension);
    } else {
      warn("without fuse-overlayfs, each user of Podman loads a copy of the image");
    }
  }
  for (const std::string& form : forms) {
    diagnosed(world.catalog, [&] {
      provide_image_file(execution.image, form, execution.stores, execution.runtime->images(),
                         world.environment, tools);
    });
  }
}

void provide_datasets(Task& task, const World& world, bool agreed) {
  std::set<std::string> absent;
  const auto note = [&](const Task& each) {
    for (const Input& input : each.facts.inputs) absent.insert(input.absent_dataset);
  };
  note(task);
  plan_points(task, world, [&](int /*point*/, const Task& point, const Plan& /*plan*/) { note(point); });
  absent.erase("");
  if (absent.empty()) return;
  download_all(absent, task, world, agreed);
  task.facts.inputs = locate_inputs(task.request, task.recipe, task.facts.folder, world);
}

Strings provide_downloads(const Task& task, const World& world, bool agreed) {
  if (task.recipe.uses.empty()) return {};  // and its plan may need parameters that prepare does without
  std::set<std::string> names;
  const auto note = [&](const Plan& plan) { names.insert(plan.downloads.begin(), plan.downloads.end()); };
  note(make_plan(task));
  plan_points(task, world, [&](int /*point*/, const Task& /*task*/, const Plan& plan) { note(plan); });
  if (names.empty()) return {};
  std::int64_t bytes = 0;
  for (const std::string& name : names) bytes += world.catalog.dataset(name).unpacked_bytes;
  const fs::path folder = task.execution.stores.destination("datasets");
  const std::string what = fmt::format("{} would take {} in {}", count_of(std::ssize(names), "dataset"),
                                       format_bytes(bytes), folder.string());
  if (!agreed && !confirm(what + ". Download them?")) {
    fail(Fault::usage, what + ", and none was downloaded",
         "if you want them, add --yes; 'store' in your settings moves them");
  }
  require_space(folder, bytes, count_of(std::ssize(names), "dataset"),
                "set 'store' to a folder on other storage");
  download_all(names, task, world, true);
  return {names.begin(), names.end()};
}

UnpackedImage::UnpackedImage(const Runtime& runtime, const Launch& launch, const Catalog& catalog,
                             const fs::path& log)
    : clearing_(runtime.clear(launch)) {
  ToolRunner tools(log);
  try {
    for (const Command& command : runtime.unpack(launch)) {
      if (tools.run("unpacking the image", command) == 0) continue;
      diagnosed(catalog, [&] {
        tools.fail_to("unpack " + launch.image, "show this to the machine's administrator");
      });
    }
  } catch (const std::exception&) {
    clear();
    throw;
  }
}

void UnpackedImage::clear() const {
  for (const Command& command : clearing_) or_warn([&] { capture(command); });
}

}  // namespace molrun
