// The stored form of a run's record and of its steps' attempts. Keys may be added, but never renamed.
#include <algorithm>

#include "execution/record.hpp"
#include "execution/schema/migrations.hpp"
#include "execution/schema/request_json.hpp"
#include "report/document_json.hpp"
#include "support/console.hpp"
#include "support/json.hpp"

namespace molrun::host {

MOLRUN_JSON(Machine, host, os, kernel, cpu_model, cpus, usable_cpus, memory_bytes)
MOLRUN_JSON(GpuUsage, index, model, gfx, pci_address, is_partition, is_shared, card, samples,
            mean_busy_percent, peak_busy_percent, peak_vram_bytes, mean_watts, joules)
MOLRUN_JSON(OtherLoad, cpus, is_disturbing)
MOLRUN_JSON(Waiting, place, text)
MOLRUN_JSON(ProcessId, host, boot_id, pid, start_ticks)

}  // namespace molrun::host

namespace molrun::plan {

MOLRUN_JSON(Rate, metric, unit, conditions, details)
MOLRUN_JSON(SpeedCheck, metric, title, tolerance)

}  // namespace molrun::plan

namespace molrun::execution {
namespace {

// In the order of Dependency::Kind.
const Strings dependency_kinds{"file",      "input", "definition", "environment", "image",
                               "processor", "step",  "variable",   "parent"};

// Thrown for a file whose contents make no sense.
struct Damage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace

inline void to_json(Json& json, Status status) { json = to_text(status); }

inline void from_json(const Json& json, Status& status) {
  const auto known = parse_status(json.get<std::string>());
  if (!known) throw Damage("unknown status " + json.dump());
  status = *known;
}

inline void to_json(Json& json, const Dependencies& dependencies) {
  json = Json::array();
  for (const auto& [what, state] : dependencies) {
    json.push_back({{"kind", dependency_kinds.at(static_cast<std::size_t>(what.kind))},
                    {"name", what.name},
                    {"state", state}});
  }
}

inline void from_json(const Json& json, Dependencies& dependencies) {
  for (const Json& entry : json) {
    const auto kind = std::ranges::find(dependency_kinds, entry.at("kind").get<std::string>());
    if (kind == dependency_kinds.end()) throw Damage("unknown dependency " + entry.at("kind").dump());
    dependencies[{static_cast<Dependency::Kind>(kind - dependency_kinds.begin()),
                  entry.at("name").get<std::string>()}] = entry.at("state").get<std::string>();
  }
}

MOLRUN_JSON(OutputRecord, digest, modified, edits)

MOLRUN_JSON(AttemptStart, format, session, started, machine, dependencies, image, checkpoint, writes, argv,
            env, directory, log, mark, discard, reclaim, grace_seconds, gpus, cpus, job, spans_nodes,
            system_root, threads, most_bytes)
MOLRUN_JSON(AttemptExit, ended, seconds, exit_code, stopped, gpus, other_load, excess_bytes, dependencies)
MOLRUN_JSON(Progress, fraction, seconds_left, text)
MOLRUN_JSON(AttemptResult, status, error, metrics, tables, machine_at_fault, named_outputs, outputs)
MOLRUN_JSON(StepRecord, name, status, argv, env, exit_code, attempt, folder, revision, image, host, started,
            ended, seconds, log, metrics, tables, gpus, cpus)
MOLRUN_JSON(InputRecord, name, source, path, bytes, sha256)
MOLRUN_JSON(RecipeRecord, name, summary, text)
MOLRUN_JSON(ImageRecord, name, variant, reference, id)
MOLRUN_JSON(JobRange, first, last)
MOLRUN_JSON(ArraySlice, id, points)
MOLRUN_JSON(Job, name, id, part, is_last, range, after, steps, nodes, cpus, gpus, billed_gpus, grace_seconds,
            continues, requeues, points, offset, slices, index, log, begun, handed_on, state, reason)
MOLRUN_JSON(PointRecord, values, folder, status, reason, metrics, outdated_session)
MOLRUN_JSON(Record, format, id, status, reason, error, waiting, progress, headline, metrics, rate,
            speed_checks, agrees, folder, created, started, ended, seconds, molrun, recipe, params, inputs,
            outputs, named_outputs, runtime, scheduler, image, step_images, machine, steps, points, jobs,
            image_jobs, is_fed, submitted, sections, methods, request, process)

template <typename T>
std::string encode(const T& value) {
  return dump(Json(value));
}

namespace {

template <typename T>
T decode(const fs::path& file) {
  constexpr bool is_start = std::is_same_v<T, AttemptStart>;
  try {
    Json json = Json::parse(read_file(file));
    if (json.value("format", 1) > (is_start ? attempt_format : run_format)) {
      fail(Fault::usage, file.string() + ": a newer molrun wrote this run", "upgrade molrun to open it");
    }
    if (json.empty()) throw Damage("it is empty");
    if constexpr (is_start) migrate_attempt_start(json);
    if constexpr (std::is_same_v<T, Record>) migrate_record(json);
    return json.get<T>();
  } catch (const Json::exception& error) {
    throw Damage(error.what());
  }
}

void warn_of_damage(const fs::path& file) {
  static std::set<fs::path> known;
  if (known.insert(file).second) warn(file.string() + " is damaged; molrun goes by the run's other files");
}

}  // namespace

template <typename T>
std::optional<T> decode_file(const fs::path& file) {
  try {
    return is_present(file) ? std::optional(decode<T>(file)) : std::nullopt;
  } catch (const Damage& damage) {
    fail(Fault::usage, file.string() + ": damaged: " + damage.what(),
         "restore the run folder from a copy, or run the recipe again");
  }
}

template <typename T>
std::optional<T> decode_state_file(const fs::path& file) {
  try {
    return is_present(file) ? std::optional(decode<T>(file)) : std::nullopt;
  } catch (const Damage&) {
    warn_of_damage(file);
    return std::nullopt;
  }
}

template std::string encode(const Record&);
template std::string encode(const AttemptStart&);
template std::string encode(const AttemptExit&);
template std::string encode(const AttemptResult&);
template std::string encode(const Progress&);
template std::optional<Record> decode_file(const fs::path&);
template std::optional<AttemptStart> decode_file(const fs::path&);
template std::optional<AttemptExit> decode_file(const fs::path&);
template std::optional<AttemptResult> decode_file(const fs::path&);
template std::optional<Record> decode_state_file(const fs::path&);
template std::optional<AttemptStart> decode_state_file(const fs::path&);
template std::optional<AttemptExit> decode_state_file(const fs::path&);
template std::optional<AttemptResult> decode_state_file(const fs::path&);
template std::optional<Progress> decode_state_file(const fs::path&);

}  // namespace molrun::execution
