#include "doctor/bundle.hpp"

#include <algorithm>

#include "doctor/scrubber.hpp"
#include "execution/run_index.hpp"
#include "host/file_systems.hpp"
#include "host/slurm.hpp"
#include "host/snapshot.hpp"
#include "host/sysfs.hpp"
#include "runtimes/runtime.hpp"
#include "support/console.hpp"
#include "support/json.hpp"
#include "support/places.hpp"
#include "support/process.hpp"

namespace molrun::doctor {
namespace {

constexpr std::size_t log_bytes = 8192;
constexpr std::size_t most_failed_steps = 8;

// A program that hangs must not keep the bundle from being written.
std::string answer_of(Strings argv) {
  argv.insert(argv.begin(), {"timeout", "20"});
  const Output output = capture({argv});
  return output.exit_code == 0 ? std::string(trim(output.out)) : "";
}

Json runtime_versions(const Environment& environment) {
  Strings programs{"crun", "runc"};
  for (const runtimes::RuntimeKind& kind : runtimes::runtime_kinds()) {
    if (kind.has_containers) programs.push_back(kind.name);
  }
  Json versions = Json::object();
  for (const std::string& program : programs) {
    if (!has_program(environment, program)) continue;
    const std::string version = answer_of({program, "--version"});
    versions[program] = split(version.empty() ? answer_of({program, "version"}) : version, '\n').front();
  }
  return versions;
}

// Nothing of jobs, accounts or administrators' remarks.
Json slurm_facts(const Environment& environment) {
  if (!host::has_slurm(environment)) return nullptr;
  const host::Fields all(answer_of({"scontrol", "show", "config"}), '=');
  Json config = Json::object();
  for (const std::string& key : words("AccountingStorageEnforce AccountingStorageType DefMemPerCPU "
                                      "DefMemPerNode GresTypes JobContainerType "
                                      "MaxArraySize MpiDefault PreemptMode ProctrackType SelectType "
                                      "SelectTypeParameters TaskPlugin TmpFS")) {
    if (!all.text(key).empty()) config[key] = all.text(key);
  }
  return {{"version", answer_of({"sinfo", "--version"})},
          {"sinfo", split(answer_of({"sinfo", "--exact", "--format=%P %a %l %D %T %c %m %G %f"}), '\n')},
          {"config", config}};
}

Json file_system_types(const DoctorContext& context) {
  const Environment& environment = context.world.environment;
  const auto type = [&](const fs::path& path) { return host::file_system_of(path, context.root).type; };
  return {{"home", type(variable(environment, "HOME"))},
          {"runs", type(plan::data_folder(context.request, environment))},
          {"molrun", type(own_path())},
          {"tmp", type("/tmp")}};
}

// For a sweep, the first of its points that failed.
std::optional<execution::Record> last_failed_run(const Environment& environment) {
  std::optional<execution::Record> last;
  for (const execution::RunFolder& run : execution::RunIndex(environment).all()) {
    const auto head = execution::decode_head(run.path() / "run.json");
    if (!head || head->status != execution::Status::failed) continue;
    or_warn([&] {
      if (execution::Record record = run.read(); !last || record.started > last->started) {
        last = std::move(record);
      }
    });
  }
  for (const execution::PointRecord& point : last ? last->points : std::vector<execution::PointRecord>{}) {
    const execution::RunFolder run(last->folder / point.folder);
    if (point.status != execution::Status::failed || !run.holds_run()) continue;
    or_warn([&] { last = run.read(); });
    break;
  }
  return last;
}

// A user's own program may print anything, and a log may quote the user's files.
bool has_safe_logs(const execution::Record& record) {
  const plan::Request& request = record.request;
  const auto is_built_in = [](const execution::InputRecord& input) {
    const fs::path recipes = installed_folder() / "recipes";
    return is_within(input.source, recipes) || is_within(input.source, fs::weakly_canonical(recipes));
  };
  const bool is_copy = !request.parent.empty();  // a point reads its sweep's copies
  const auto inputs = is_copy ? execution::RunFolder(request.parent).read().inputs : record.inputs;
  return !inputs.empty() && std::ranges::all_of(inputs, is_built_in) && request.args.empty() &&
         request.secrets.empty() && plan::all_targets(request).empty();
}

Strings end_of_log(const fs::path& log) {
  const std::string tail = read_tail(log, log_bytes);
  Strings lines = split(trim(tail), '\n');
  if (tail.size() == log_bytes) lines.erase(lines.begin());  // a secret that is cut would not be recognised
  return lines;
}

Json describe_failure(const execution::Record& record) {
  const bool is_safe = has_safe_logs(record);
  const Problem error = record.error.value_or(Problem{});
  Json json{{"started", record.started},
            {"runtime", record.runtime},
            {"reason", record.reason},
            {"cause", error.cause}};
  if (is_safe) {
    json.update(Json{{"recipe", record.recipe.name},
                     {"image", record.image.reference},
                     {"error", error.message},
                     {"excerpt", split(error.excerpt, '\n')}});
    for (const report::Section& section : record.sections) {
      if (section.is_result) json["tables"][section.title] = section.table;
    }
  } else {
    json["note"] = "its logs are left out, since it had the user's own recipe, files or secrets";
  }
  Json steps = Json::array();
  for (const execution::StepRecord& step : record.steps) {
    if (step.status != execution::Status::failed || steps.size() == most_failed_steps) continue;
    steps.push_back(Json{{"exit_code", step.exit_code}, {"seconds", step.seconds}});
    if (is_safe) {
      steps.back().update(Json{{"name", step.name}, {"log", end_of_log(record.folder / step.log)}});
    }
  }
  json["failed_steps"] = steps;
  return json;
}

void scrub_texts(Json& json, const Scrubber& scrubber) {
  if (json.is_string()) json = scrubber.scrub(json.get<std::string>());
  if (!json.is_structured()) return;
  for (Json& item : json) scrub_texts(item, scrubber);
}

}  // namespace

fs::path choose_bundle_file(const Strings& operands) {
  fs::path file =
      operands.empty() ? "molrun-bundle-" + split(host::host_name(), '.').front() + ".json" : operands[0];
  if (file.empty() || (is_present(file) &&
                       (!fs::is_regular_file(file) || !contains(read_head(file, 64), host::bundle_kind)))) {
    fail(Fault::usage,
         "--bundle would replace '" + file.string() + "', which is not a bundle from molrun doctor",
         "name a new file");
  }
  return file;
}

std::string make_bundle(const DoctorContext& context, const CheckResults& findings) {
  const Environment& environment = context.world.environment;
  Scrubber scrubber;
  scrubber.learn(environment);
  scrubber.learn(context.request.env);
  Json texts{{"environment", Json::object()},
             {"runtimes", runtime_versions(environment)},
             {"file_systems", file_system_types(context)},
             {"slurm", slurm_facts(environment)},
             {"checks", Json::array()},
             {"last_failure", nullptr}};
  for (const auto& [name, value] : environment) {
    if (is_harmless_variable(name)) texts["environment"][name] = value;
  }
  for (const CheckResult& finding : findings) {
    texts["checks"].push_back(Json{{"topic", finding.topic}, {"status", to_text(finding.health)}});
    texts["checks"].back().update(Json(finding.problem));
  }
  or_warn([&] {
    const auto record = last_failed_run(environment);
    if (!record) return;
    scrubber.learn(record->request.env);
    texts["last_failure"] = describe_failure(*record);
  });
  scrub_texts(texts, scrubber);

  Json bundle{{"kind", host::bundle_kind}, {"format", host::bundle_format},
              {"molrun", MOLRUN_VERSION},  {"created", timestamp()},
              {"site", context.site.name}, {"runtime", context.request.runtime}};
  bundle.update(texts);
  const host::Snapshot snapshot = host::take_snapshot(context.root);
  bundle["sysroot"] = Json{{"default_rocm", snapshot.default_rocm}, {"files", snapshot.files}};
  return dump(bundle);
}

std::string command_for_node_bundle(const DoctorContext& context) {
  const auto allocation = host::allocation_of(context.world.environment);
  if (allocation ? allocation->on_node : !plan::is_remote(context.request, context.world.environment)) {
    return "";
  }
  Strings argv{"srun"};
  if (!allocation) {
    for (const char* name : {"account", "partition"}) {
      const std::string value = variable(context.request.slurm.values, name);
      if (!value.empty()) argv.push_back(join({"--", name, "=", value}, ""));
    }
    append(argv, {"--gres=gpu:" + std::to_string(std::max(1, context.request.site.cluster.gpus_per_node)),
                  "--time=10"});
  }
  append(argv, {"--nodes=1", "--ntasks=1", own_path(), "doctor", "--site", context.site.name, "--bundle",
                "molrun-bundle-node.json"});
  return shell_line({argv});
}

}  // namespace molrun::doctor
