#include "cli/json_output.hpp"

#include "catalog/site_json.hpp"
#include "host/leases/queue.hpp"
#include "plan/script.hpp"
#include "plan/sweep.hpp"
#include "plan/target_json.hpp"
#include "support/json.hpp"

namespace molrun::cli {
namespace {

template <typename List, typename Convert>
Json array_of(const List& list, const Convert& convert) {
  Json array = Json::array();
  for (const auto& item : list) array.push_back(convert(item));
  return array;
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <typename Entry>
Json catalog_entry(const char* kind, const Entry& entry, const Json& details) {
  Json json{{"kind", kind}, {"name", entry.name}, {"summary", entry.summary}, {"source", entry.source}};
  json.update(details);
  return json;
}

Json system_json(const plan::SystemOverview& system) {
  const auto ligand_json = [](const plan::LigandOverview& ligand) {
    return Json{{"name", ligand.name}, {"where", ligand.where}, {"charge", ligand.charge}};
  };
  const auto change_json = [](const preparation::Change& change) {
    return Json{{"kind", change.kind}, {"where", join(change.places, ", ")}, {"text", describe(change)}};
  };
  return {{"chains", system.chains},
          {"residues", system.residues},
          {"ligands", array_of(system.ligands, ligand_json)},
          {"changes", array_of(system.changes, change_json)},
          {"atoms", system.atoms},
          {"disk_bytes", system.disk_bytes},
          {"seconds", system.seconds}};
}

Json target_json(const plan::Target* target) {
  const auto entity_json = [](const plan::Entity& entity) {
    Json json = entity;
    json["copies"] = entity.chains.size();
    json["ids"] = entity.chains;
    json.erase("chains");
    return json;
  };
  return {{"name", target->name}, {"chains", array_of(target->entities, entity_json)}};
}

}  // namespace

std::string version_json() { return dump({{"version", MOLRUN_VERSION}}); }

std::string error_json(const Problem& problem) { return dump({{"error", problem}}); }

std::string plan_json(const plan::Task& task, const plan::Plan& plan, const plan::Explanation& explanation,
                      const schedulers::JobPlan& submission) {
  const std::vector<schedulers::PlannedJob>& jobs = submission.jobs;
  const auto job_json = [](const schedulers::PlannedJob& job) {
    return Json{{"script", job.script},    {"name", job.name},
                {"after", job.after},      {"steps", job.steps},
                {"nodes", job.nodes},      {"cpus", job.cpus},
                {"gpus", job.billed_gpus}, {"tasks", std::max<std::size_t>(1, job.points.size())}};
  };
  const auto step_json = [&](const plan::Step& step) {
    const Command command = plan::full_command(task, step);
    return Json{{"name", step.name},
                {"summary", step.summary},
                {"deferred", plan::is_deferred(step)},
                {"waits_for", or_null(step.waits_for)},
                {"needs", step.needs},
                {"gpus", step.gpus},
                {"nodes", step.nodes},
                {"ranks", step.ranks},
                {"argv", command.argv},
                {"env", command.env},
                {"outputs", step.outputs},
                {"image", or_null(step.image)},
                {"recipe", step.call ? Json(task.recipe.children.at(step.call->recipe).name) : Json()}};
  };
  const store::ImageChain& chain = task.execution.image;
  return dump({{"recipe", task.recipe.name},
               {"params", plan::params_to_show(task.request, task.recipe)},
               {"folder", task.facts.folder},
               {"site", task.request.site.name},
               {"runtime", task.request.runtime},
               {"scheduler", task.request.scheduler},
               {"image",
                {{"name", chain.empty() ? "" : chain.front().image.name},
                 {"variant", chain.empty() ? "" : chain.front().image.variant},
                 {"rocm", or_null(chain.empty() ? "" : chain.front().image.rocm)},
                 {"reference", chain.empty() ? "" : chain.front().reference},
                 {"file", or_null(task.execution.image_file)},
                 {"id", explanation.image_id}}},
               {"cpus", plan.cpus},
               {"gpus", plan.gpus},
               {"nodes", plan.nodes},
               {"points", plan::count_points(task.asked)},
               {"targets", array_of(plan::all_targets(task.asked), target_json)},
               {"system", plan.system ? system_json(*plan.system) : Json()},
               {"steps", array_of(plan.steps, step_json)},
               {"jobs", jobs.empty() ? Json::array({Json{{"script", plan::render_script(task, plan)}}})
                                     : array_of(jobs, job_json)},
               {"image_jobs", array_of(submission.image_jobs, job_json)},
               {"gpu_hours", submission.gpu_hours},
               {"notes", explanation.notes},
               {"warnings", explanation.warnings},
               {"problems", explanation.problems}});
}

std::string logs_json(const std::vector<execution::LogFile>& logs) {
  const auto log_json = [](const execution::LogFile& log) {
    return Json{{"step", log.step},
                {"path", log.path},
                {"bytes", fs::file_size(log.path)},
                {"tail", read_tail(log.path, std::size_t{64} * 1024)}};
  };
  return dump({{"logs", array_of(logs, log_json)}});
}

std::string report_json(const std::vector<execution::Record>& records, const fs::path& page) {
  return dump({{"report", or_null(page)}, {"runs", array_of(records, [](const execution::Record& record) {
                                             return Json::parse(execution::encode(record));
                                           })}});
}

std::string table_json(const std::string& key, const Table& table) {
  const auto row_json = [&](const Strings& row) {
    Json json;
    for (std::size_t i = 0; i < row.size(); ++i) json[table.header.at(i)] = row[i];
    return json;
  };
  return dump({{key, array_of(table.rows, row_json)}});
}

std::string values_json(const Values& values) { return dump(values); }

std::string class_report_json(const classes::ClassReport& report) {
  Json json = Json::parse(table_json("students", report.table));
  json.update(
      {{"counts", report.counts}, {"report", report.page_file}, {"marks", or_null(report.marks_file)}});
  return dump(json);
}

std::string export_json(const commands::Export& packed) {
  const auto left_out_json = [](const Strings& row) { return Json{{"path", row[0]}, {"why", row[1]}}; };
  return dump({{"file", packed.file},
               {"files", packed.files},
               {"left_out", array_of(packed.left_out.rows, left_out_json)}});
}

std::string rehearsal_json(const commands::Rehearsal& rehearsal) {
  return dump({{"folder", rehearsal.folder},
               {"runs", rehearsal.runs},
               {"preparation_seconds", rehearsal.preparation_seconds},
               {"student_seconds", rehearsal.student_seconds},
               {"student_bytes", rehearsal.student_bytes},
               {"students", rehearsal.students},
               {"cpus", rehearsal.cpus},
               {"gpus", rehearsal.gpus},
               {"first_student_seconds", rehearsal.time.first},
               {"class_seconds", rehearsal.time.last}});
}

std::string recipe_json(const catalog::Recipe& recipe) {
  const auto param_json = [](const catalog::Param& param) {
    return Json{
        {"name", param.name},
        {"type", to_text(param.type)},
        {"help", param.help},
        {"default", param.default_text ? Json(catalog::parse_value(param, *param.default_text)) : Json()},
        {"required", param.required},
        {"positional", param.positional},
        {"min", param.min},
        {"max", param.max},
        {"choices", param.choices}};
  };
  const auto step_json = [](const catalog::StepSpec& step) {
    return Json{{"name", step.name}, {"summary", step.summary}, {"needs", step.needs}};
  };
  return dump(catalog_entry("recipe", recipe,
                            {{"image", or_null(recipe.image)},
                             {"gpus", recipe.gpus},
                             {"all_gpus", recipe.all_gpus},
                             {"uses", or_null(recipe.uses)},
                             {"params", array_of(recipe.params, param_json)},
                             {"steps", array_of(recipe.steps, step_json)},
                             {"outputs", keys_of(recipe.outputs)}}));
}

std::string image_json(const catalog::Catalog& catalog, const std::string& name) {
  const auto variant_json = [&](const catalog::Image& image) {
    return Json{{"variant", or_null(image.variant)},
                {"reference", or_null(image.reference)},
                {"bootstrap", or_null(image.bootstrap)},
                {"containerfile", or_null(image.containerfile)},
                {"base", or_null(image.base)},
                {"conda", image.conda},
                {"version", or_null(image.version)},
                {"rocm", or_null(image.rocm)},
                {"targets", image.targets},
                {"unconfirmed", image.unconfirmed},
                {"preferred", image.is_preferred},
                {"lacks", image.lacks},
                {"stored_as", store::resolve_image(catalog, image).front().reference}};
  };
  const std::vector<catalog::Image> variants = catalog.variants(name);
  return dump(catalog_entry("image", variants.front(), {{"variants", array_of(variants, variant_json)}}));
}

std::string dataset_json(const catalog::Dataset& dataset) {
  return dump(catalog_entry("dataset", dataset,
                            {{"files", dataset.files},
                             {"look_in", dataset.look_in},
                             {"url", or_null(dataset.url)},
                             {"sha256", or_null(dataset.sha256)}}));
}

std::string site_json(const catalog::Site& site) {
  const catalog::Settings& settings = site.settings;
  return dump(
      catalog_entry("site", site,
                    {{"hosts", site.hosts},
                     {"partitions", site.partitions},
                     {"gpu", or_null(site.gpu)},
                     {"rocm", or_null(site.rocm)},
                     {"leases", or_null(site.leases)},
                     {"datasets", site.datasets},
                     {"image_scripts", site.image_scripts},
                     {"runtime", settings.runtime},
                     {"other_runtimes", settings.other_runtimes},
                     {"scheduler", settings.scheduler.empty() ? plan::local_scheduler : settings.scheduler},
                     {"slurm", settings.slurm},
                     {"cluster", site.cluster},
                     {"storage", settings.storage},
                     {"store", or_null(settings.store)},
                     {"trusted", settings.trusted},
                     {"shared", settings.shared},
                     {"binds", settings.binds},
                     {"env", settings.env},
                     {"images", settings.images},
                     {"environments", settings.environments}}));
}

std::string exec_json(const Command& command, int exit_code) {
  return dump({{"argv", command.argv}, {"exit_code", exit_code}});
}

std::string gpus_json(const host::GpuSurvey& survey, const std::vector<host::Claim>& claims) {
  const auto claim_json = [](const host::Claim& claim) {
    return Json{{"user", host::user_name(claim.uid)}, {"run", claim.run}, {"since", claim.since}};
  };
  const auto user_json = [](const host::GpuUser& user) {
    return Json{{"pid", user.pid},
                {"user", or_null(user.user)},
                {"command", or_null(user.command)},
                {"vram_bytes", user.vram_bytes}};
  };
  const auto gpu_json = [&](const host::Gpu& gpu) {
    const host::Claim* lease = host::holder_of(host::unit_name(gpu), claims);
    return Json{{"index", gpu.index},
                {"vendor", gpu.vendor == host::Vendor::amd ? "amd" : "nvidia"},
                {"model", gpu.model},
                {"gfx", or_null(gpu.gfx)},
                {"render_minor", gpu.render_minor},
                {"pci_address", or_null(gpu.pci_address)},
                {"physical_id", gpu.physical_id},
                {"xgmi_group", or_null(gpu.xgmi_group)},
                {"numa_node", gpu.numa_node},
                {"partitions", gpu.partitions},
                {"compute_partition", or_null(gpu.compute_partition)},
                {"memory_partition", or_null(gpu.memory_partition)},
                {"vram_bytes", gpu.vram_bytes},
                {"vram_used_bytes", gpu.reading.vram_used_bytes},
                {"busy_percent", gpu.reading.busy_percent},
                {"watts", gpu.reading.watts},
                {"users", array_of(gpu.users, user_json)},
                {"lease", lease != nullptr ? claim_json(*lease) : Json()}};
  };
  return dump({{"gpus", array_of(survey.gpus, gpu_json)},
               {"queue", array_of(host::in_turn(claims), claim_json)},
               {"warnings", survey.warnings}});
}

std::string doctor_json(const doctor::DoctorContext& context, const doctor::CheckResults& findings) {
  const auto finding_json = [](const doctor::CheckResult& finding) {
    Json json{{"topic", finding.topic}, {"status", to_text(finding.health)}};
    json.update(Json(finding.problem));
    return json;
  };
  return dump({{"site", context.site.name},
               {"runtime", context.request.runtime},
               {"checks", array_of(findings, finding_json)}});
}

std::string mdlog_json(const std::vector<NamedMdLog>& logs) {
  const auto log_json = [](const NamedMdLog& named) {
    const analysis::MdLog& log = named.log;
    return Json{{"file", named.file},           {"status", to_text(log.status)},
                {"ns_per_day", log.ns_per_day}, {"wall_seconds", log.wall_seconds},
                {"atoms", log.atoms},           {"ranks", log.ranks},
                {"threads", log.threads},       {"version", or_null(log.version)},
                {"error", or_null(log.error)}};
  };
  return dump({{"logs", array_of(logs, log_json)}});
}

}  // namespace molrun::cli
