#include "execution/provision.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <set>

#include "host/file_systems.hpp"
#include "host/processes.hpp"
#include "host/scratch.hpp"
#include "plan/child_runs.hpp"
#include "plan/inputs.hpp"
#include "plan/sweep.hpp"
#include "runtimes/host_setup.hpp"
#include "store/datasets.hpp"
#include "store/image_download.hpp"
#include "store/image_files.hpp"
#include "store/images.hpp"
#include "store/python.hpp"
#include "support/console.hpp"
#include "support/places.hpp"
#include "support/process.hpp"

namespace molrun::execution {
namespace {

template <typename Work>
auto diagnosed(const catalog::Catalog& catalog, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(error.fault(),
                catalog::diagnose(error.problem(), error.problem().excerpt, catalog.signatures()));
  }
}

// Podman's store is one user's, and often one node's, so a cluster shares a copy for it to load.
std::string provide_to_engine(runtimes::ImageStore& engine, const plan::ExecutionEnvironment& execution,
                              const Environment& environment, store::ToolRunner& tools) {
  const store::ImageChain& chain = execution.image;
  const fs::path copy = store::image_file(chain.front(), ".tar", execution.stores);
  if (execution.is_remote) {
    return store::id_of_image_file(
        store::provide_image_file(chain, ".tar", execution.stores, &engine, environment, tools));
  }
  if (is_present(copy) && engine.find(chain.front().reference) != store::id_of_image_file(copy)) {
    say("loading image " + chain.front().image.name + " from " + copy.string());
    for (const Strings& arguments :
         {Strings{"load", "--input", copy},
          Strings{"tag", split(store::id_of_image_file(copy), ':').back(), chain.front().reference}}) {
      if (tools.run("loading the image", engine.command(arguments)) != 0) {
        tools.fail_to("load " + copy.string(), "remove it with molrun remove, and run again");
      }
    }
  }
  return store::provide_image(chain, engine, environment, tools);
}

std::string provide_chosen_variant(plan::ExecutionEnvironment& execution, store::ToolRunner& tools) {
  runtimes::Runtime& runtime = *execution.runtime;
  if (runtimes::ImageStore* engine = runtime.images()) {
    return provide_to_engine(*engine, execution, execution.environment, tools);
  }
  execution.image_file = store::provide_image_file(execution.image, runtime.image_extension(),
                                                   execution.stores, nullptr, execution.environment, tools);
  return store::id_of_image_file(execution.image_file);
}

// If no variant can be pulled, the failure is that of the best.
std::string provide_first_to_be_had(plan::ExecutionEnvironment& execution, const catalog::Catalog& catalog,
                                    store::ToolRunner& tools) {
  std::optional<Problem> first_failure;
  for (plan::ExecutionEnvironment next = execution;;) {
    try {
      std::string id = provide_chosen_variant(next, tools);
      if (first_failure) {
        warn(fmt::format("image {} takes the place of {}: {}", catalog::full_name(next.image.front().image),
                         catalog::full_name(execution.image.front().image), first_failure->message));
      }
      execution = next;
      return id;
    } catch (const store::PullFailure& failure) {
      if (!first_failure) first_failure = failure.problem();
      if (next.other_variants.empty()) throw store::PullFailure(*first_failure);
    }
    plan::use_variant(next, catalog.variants(next.other_variants.front()).front(), catalog);
    next.other_variants.erase(next.other_variants.begin());
  }
}

// The programs that pull and build would otherwise fill /tmp or /var/tmp.
Environment temporary_files_in_job(const Environment& environment) {
  if (!host::allocation_of(environment).value_or(host::Allocation{}).on_node) return {};
  host::make_own_scratch_folder(environment);
  return {{"TMPDIR", host::scratch_folder(environment)}};
}

void download_all(const std::set<std::string>& names, const plan::Task& task, const plan::World& world,
                  store::Consent consent) {
  store::ToolRunner tools(user_places(world.environment).cache / "datasets.log");
  for (const std::string& name : names) {
    diagnosed(world.catalog, [&] {
      store::download_dataset(world.catalog.dataset(name), task.execution.stores, consent, world.environment,
                              tools);
    });
  }
}

}  // namespace

std::optional<std::string> provide_software(plan::ExecutionEnvironment& execution,
                                            const plan::Request& request, const plan::World& world,
                                            const fs::path& log) {
  return diagnosed(world.catalog, [&]() -> std::optional<std::string> {
    store::ToolRunner tools(log, temporary_files_in_job(execution.environment));
    if (!request.storage.folder.empty()) make_folders(plan::cache_folder(request));
    store::provide_venv(execution.setup, request.env, world.environment, tools);
    if (execution.image.empty() || !execution.image_is_settled) return std::nullopt;
    return provide_first_to_be_had(execution, world.catalog, tools);
  });
}

void provide_images(plan::Task& task, const plan::World& world, const fs::path& log, Record& record) {
  const auto provide = [&](plan::ExecutionEnvironment& execution) {
    const auto id = provide_software(execution, task.request, world, log);
    if (execution.image.empty()) return ImageRecord{};
    const auto& [image, reference, download] = execution.image.front();
    return ImageRecord{image.name, image.variant, reference, id};
  };
  std::map<std::string, ImageRecord> of_steps;
  for (auto& [name, execution] : task.step_images) of_steps[name] = provide(execution);
  record.image = provide(task.execution);
  record.step_images = of_steps;
}

std::optional<fs::path> missing_software(const plan::ExecutionEnvironment& execution) {
  if (!store::is_made(execution.setup)) return execution.setup.venv;
  if (execution.image.empty() || !execution.image_is_settled || !execution.image.front().image.file.empty()) {
    return std::nullopt;
  }
  const fs::path file = execution.image_file.empty()
                            ? store::image_file(execution.image.front(), ".tar", execution.stores)
                            : execution.image_file;
  return is_present(file) ? std::nullopt : std::optional(file);
}

void download_for_nodes(const plan::ExecutionEnvironment& execution, const fs::path& folder,
                        const plan::World& world, const fs::path& log) {
  store::ToolRunner tools(log);
  diagnosed(world.catalog, [&] { store::download_image(execution.image, folder, world.environment, tools); });
}

std::string software_key(const plan::ExecutionEnvironment& execution) {
  return execution.image.empty() ? runtimes::describe(execution.setup) : execution.image.front().reference;
}

void for_each_software(
    const plan::Task& task, const plan::World& world,
    const std::function<void(const plan::ExecutionEnvironment&, const plan::Request&)>& visit) {
  std::set<std::string> seen;
  plan::for_each_planned_run(task, world, [&](const plan::PlannedRun& run) {
    if (seen.insert(software_key(run.task.execution)).second) visit(run.task.execution, run.task.request);
    for (const auto& [name, execution] : run.task.step_images) {
      if (seen.insert(software_key(execution)).second) {
        visit(execution, plan::request_for_image(run.task, name));
      }
    }
  });
}

void provide_all_software(const plan::Task& task, const plan::World& world, const fs::path& log,
                          ImageIds& provided) {
  for_each_software(task, world, [&](plan::ExecutionEnvironment execution, const plan::Request& request) {
    const std::string key = software_key(execution);
    if (!provided.contains(key)) provided.emplace(key, provide_software(execution, request, world, log));
  });
}

void share_image(plan::ExecutionEnvironment& execution, const plan::World& world, const fs::path& log) {
  store::ToolRunner tools(log);
  Strings forms{".tar"};
  if (::geteuid() == 0 || is_one_of(host::user_name(::geteuid()), execution.stores.trusted)) {
    const runtimes::ImageStore& engine = *execution.runtime->images();
    if (const std::string obstacle = engine.why_cannot_lend(); !obstacle.empty()) {
      warn(obstacle);
    } else if (!engine.lent_extension().empty()) {
      forms.push_back(engine.lent_extension());
    }
  }
  for (const std::string& form : forms) {
    diagnosed(world.catalog, [&] {
      store::provide_image_file(execution.image, form, execution.stores, execution.runtime->images(),
                                world.environment, tools);
    });
  }
}

void provide_datasets(plan::Task& task, const plan::World& world, store::Consent consent) {
  std::set<std::string> absent;
  const auto note = [&](const plan::Task& each) {
    for (const plan::Input& input : each.facts.inputs) absent.insert(input.absent_dataset);
  };
  note(task);
  // `molrun prepare` may lack the parameters that planning a plain recipe takes.
  if (!task.asked.sweep.empty() || !task.recipe.children.empty()) {
    plan::for_each_planned_run(task, world, [&](const plan::PlannedRun& run) { note(run.task); });
  }
  absent.erase("");
  if (absent.empty()) return;
  download_all(absent, task, world, consent);
  task.facts.inputs = plan::locate_inputs(task.request, task.recipe, task.facts.folder, world);
  plan::inspect_workload(task, world);
}

Strings provide_downloads(const plan::Task& task, const plan::World& world, store::Consent consent) {
  // A plain recipe has none, and its plan may need parameters that prepare does without.
  if (task.recipe.uses.empty() && task.recipe.children.empty()) return {};
  std::set<std::string> names;
  plan::for_each_planned_run(task, world, [&](const plan::PlannedRun& run) {
    names.insert(run.plan.downloads.begin(), run.plan.downloads.end());
  });
  if (names.empty()) return {};
  std::int64_t bytes = 0;
  for (const std::string& name : names) bytes += world.catalog.dataset(name).unpacked_bytes;
  const fs::path folder = task.execution.stores.destination("datasets");
  const std::string what = fmt::format("{} would take {} in {}", count_of(std::ssize(names), "dataset"),
                                       format_bytes(bytes), folder.string());
  if (!consent.to_size && !confirm(what + ". Download them?")) {
    fail(Fault::usage, what + ", and none was downloaded",
         "if you want them, add --yes; 'store' in your settings moves them");
  }
  host::require_space(folder, bytes, count_of(std::ssize(names), "dataset"),
                      "set 'store' to a folder on other storage");
  download_all(names, task, world, {.to_size = true, .to_terms = consent.to_terms});
  return {names.begin(), names.end()};
}

UnpackedImage::UnpackedImage(const runtimes::Runtime& runtime, const runtimes::Launch& launch,
                             const catalog::Catalog& catalog, const fs::path& log)
    : clearing_(runtime.clear(launch)) {
  store::ToolRunner tools(log);
  try {
    for (const Command& command : runtime.unpack(launch)) {
      if (tools.run("unpacking the image", command) == 0) continue;
      diagnosed(catalog,
                [&] { tools.fail_to("unpack " + launch.image, "show this to the machine's administrator"); });
    }
  } catch (const std::exception&) {
    clear();
    throw;
  }
}

void UnpackedImage::clear() const {
  for (const Command& command : clearing_) or_warn([&] { capture(command); });
}

}  // namespace molrun::execution
