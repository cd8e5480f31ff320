#include "execution/record.hpp"

#include <algorithm>

#include "execution/schema/request_json.hpp"
#include "report/document_json.hpp"
#include "support/json.hpp"
#include "support/time.hpp"

namespace molrun {
namespace {

// In the order of Status.
Strings status_names() {
  return {"queued", "running", "succeeded", "failed", "cancelled", "interrupted", "paused", "skipped"};
}

[[noreturn]] void reject_damaged(const std::string& cause) {
  fail(Fault::usage, "damaged: " + cause, "restore the run folder from a copy, or run the recipe again");
}

}  // namespace

std::string to_text(Status status) { return status_names().at(static_cast<std::size_t>(status)); }

double seconds_of(const AttemptStart& start, const AttemptExit& exit) {
  return exit.seconds.value_or(duration_between(start.started, exit.ended));
}

inline void to_json(Json& json, Status status) { json = to_text(status); }

inline void from_json(const Json& json, Status& status) {
  const Strings names = status_names();
  const auto found = std::ranges::find(names, json.get<std::string>());
  if (found == names.end()) reject_damaged("unknown status " + json.dump());
  status = static_cast<Status>(found - names.begin());
}

MOLRUN_JSON(Machine, host, os, kernel, cpu_model, cpus, usable_cpus, memory_bytes)
MOLRUN_JSON(GpuUsage, index, model, gfx, pci_address, is_partition, is_shared, card, samples,
            mean_busy_percent, peak_busy_percent, peak_vram_bytes, mean_watts, joules)
MOLRUN_JSON(OtherLoad, cpus, is_disturbing)

MOLRUN_JSON(AttemptStart, started, machine, basis, writes, argv, env, directory, log, mark, discard, reclaim,
            grace_seconds, gpus, cpus, job, spans_nodes, system_root, threads)
MOLRUN_JSON(AttemptExit, ended, seconds, exit_code, stopped, gpus, other_load)
MOLRUN_JSON(AttemptResult, status, error, metrics, tables, machine_at_fault)
MOLRUN_JSON(StepRecord, name, status, argv, env, exit_code, attempt, host, started, ended, seconds, log,
            metrics, tables, gpus, cpus)
MOLRUN_JSON(InputRecord, name, source, path, bytes, sha256)
MOLRUN_JSON(RecipeRecord, name, summary, text)
MOLRUN_JSON(ImageRecord, name, variant, reference, id)
MOLRUN_JSON(OutputRecord, digest, modified, edits)
MOLRUN_JSON(Waiting, place, text)
MOLRUN_JSON(Rate, metric, unit)
MOLRUN_JSON(Job, name, id, part, is_last, after, steps, nodes, cpus, gpus, billed_gpus, grace_seconds,
            continues, requeues, points, offset, index, log, begun, handed_on, state, reason)
MOLRUN_JSON(PointRecord, values, folder, status, reason, metrics, outdated_session)
MOLRUN_JSON(ProcessId, host, boot_id, pid, start_ticks)
MOLRUN_JSON(Record, format, id, status, reason, error, waiting, headline, metrics, rate, agrees, folder,
            created, started, ended, seconds, molrun, recipe, params, inputs, outputs, runtime, scheduler,
            image, machine, steps, points, jobs, submitted, sections, request, process)

template <typename T>
std::string encode(const T& value) {
  return dump(Json(value));
}

template <typename T>
std::optional<T> decode_file(const fs::path& file) {
  if (!is_present(file)) return std::nullopt;
  const std::string text = read_file(file);
  return at_place(file.string(), [&] {
    try {
      const Json json = Json::parse(text);
      if (json.value("format", run_format) > run_format) {
        fail(Fault::usage, "a newer molrun wrote this run", "upgrade molrun to open it");
      }
      return json.get<T>();
    } catch (const Json::exception& error) {
      reject_damaged(error.what());
    }
  });
}

std::optional<Record> decode_head(const fs::path& file) {
  if (!is_present(file)) return std::nullopt;
  const std::string head = read_head(file, 8192);
  const std::size_t recipe = head.find("\n  \"recipe\": {\n");
  const std::size_t end = head.find(",\n", recipe);  // of the recipe's name
  try {
    return end == std::string::npos ? std::nullopt
                                    : std::optional(Json::parse(head.substr(0, end) + "}}").get<Record>());
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

template std::string encode(const Record&);
template std::string encode(const AttemptStart&);
template std::string encode(const AttemptExit&);
template std::string encode(const AttemptResult&);
template std::optional<Record> decode_file(const fs::path&);
template std::optional<AttemptStart> decode_file(const fs::path&);
template std::optional<AttemptExit> decode_file(const fs::path&);
template std::optional<AttemptResult> decode_file(const fs::path&);

}  // namespace molrun
