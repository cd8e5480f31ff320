#include "commands/rehearse.hpp"

#include <unistd.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "classes/enrolment.hpp"
#include "classes/hand_in.hpp"
#include "classes/limits.hpp"
#include "commands/settings.hpp"
#include "execution/run_index.hpp"
#include "execution/step_records.hpp"
#include "plan/gpu_offer.hpp"
#include "support/console.hpp"
#include "support/encoding.hpp"
#include "support/places.hpp"
#include "support/process.hpp"

namespace molrun::commands {
namespace {

constexpr int usual_class_size = 30;

fs::path find_lab(const std::string& name) {
  if (is_present(name) && !fs::is_directory(name)) return absolute_path(name);
  Strings own;
  for (const fs::path& page : matching_paths(installed_folder() / "labs/*.md")) {
    if (own.emplace_back(page.stem()) == name) return page;
  }
  fail(Fault::usage, "there is no lab '" + name + "'",
       "name a Markdown page, a notebook or a shell script, or one of: " + join(own, ", ") +
           "; for a single command: molrun rehearse -- molrun run RECIPE ...");
}

// The lines of a page that start with "$ ", and those that a backslash joins to them.
std::string script_of_page(const fs::path& page) {
  Strings commands;
  for (const std::string& raw_line :
       split(replace_all(replace_all(to_utf8(read_file(page), page), "\r\n", "\n"), "\r", "\n"), '\n')) {
    const std::string line(trim(raw_line));
    if (!commands.empty() && commands.back().ends_with('\\')) {
      commands.back() += "\n" + line;
    } else if (line.starts_with("$ ")) {
      commands.push_back(line.substr(2));
    }
  }
  if (commands.empty()) {
    fail(Fault::usage, page.string() + " has no commands",
         "start each command's line with a dollar sign and a space");
  }
  std::string script;
  for (const std::string& command : commands) {
    script += join({shell_line({{"printf", "%s\\n", "$ " + command}}), command, ""}, "\n");
  }
  return script;
}

bool is_notebook(const fs::path& lab) { return lower_case(lab.extension().string()) == ".ipynb"; }

Strings command_for(const fs::path& lab, const fs::path& work, const Environment& environment) {
  if (lower_case(lab.extension().string()) == ".md") return {"bash", "-e", "-c", script_of_page(lab)};
  if (!is_notebook(lab)) return {"bash", "-e", lab};
  if (!has_program(environment, "jupyter-execute")) {
    fail(Fault::machine, "a notebook is run by jupyter-execute, which is not on your PATH",
         "rehearse from a terminal of JupyterHub, or install the Python package nbclient");
  }
  return {"jupyter-execute", work / lab.filename()};  // a notebook runs in its own folder
}

// A file too large to copy, such as a database, is linked. Results of earlier runs are left behind.
void copy_input(const fs::path& from, const fs::path& to) {
  constexpr std::uintmax_t largest_copy = 1'000'000'000;
  if (fs::is_regular_file(from)) {
    if (fs::file_size(from) > largest_copy) return write_link(to, from);
    fs::copy_file(from, to);
  } else if (fs::is_directory(from) && !is_within(to, from) && !execution::RunFolder(from).holds_run()) {
    make_folders(to);
    for (const fs::path& inner : fs::directory_iterator(from)) copy_input(inner, to / inner.filename());
  }
}

// The lab works on copies of the current folder's small files, and of the other files and folders that it
// names.
void copy_inputs(const fs::path& work, const fs::path& lab, const std::string& text) {
  constexpr std::uintmax_t small_file = 10'000'000;
  make_folders(work);
  if (is_notebook(lab)) copy_input(lab, work / lab.filename());
  const Strings named = items_of(text, " \t\r\n\"'\\/=:()[]");
  for (const fs::path& entry : fs::directory_iterator(fs::current_path())) {
    const std::string name = entry.filename();
    const bool is_named = is_one_of(name, named) || (contains(name, " ") && contains(text, name));
    const bool is_small =
        fs::is_regular_file(entry) && fs::file_size(entry) <= small_file && !name.starts_with('.');
    if ((is_named || is_small) && ::access(entry.c_str(), R_OK) == 0 && !is_present(work / name)) {
      copy_input(entry, work / name);
    }
  }
}

void add_steps(const execution::RunFolder& run, std::vector<execution::StepRecord>& steps) {
  execution::for_each_record(run.read(), [&](const execution::Record& record, const fs::path& /*folder*/) {
    for (execution::StepRecord step : record.steps) {
      if (!step.folder.empty() || step.started.empty()) continue;
      if (step.cpus.empty()) {  // one that holds none keeps about one busy, or those of its job
        step.cpus.resize(static_cast<std::size_t>(record.request.cpus.value_or(1)));
        std::iota(step.cpus.begin(), step.cpus.end(), 0);
      }
      steps.push_back(step);
    }
    for (const execution::PointRecord& point : record.points) {
      if (const execution::RunFolder own(record.folder / point.folder); own.holds_run()) {
        add_steps(own, steps);
      }
    }
  });
}

// Steps that ran side by side are one stage, with the CPUs and GPUs of them all.
std::vector<classes::Stage> stages_of(std::vector<execution::StepRecord> steps) {
  std::ranges::sort(steps, {}, &execution::StepRecord::started);
  std::vector<classes::Stage> stages;
  std::string start;
  std::set<int> cpus;
  std::set<int> gpus;
  for (const execution::StepRecord& step : steps) {
    if (stages.empty() || seconds_between(start, step.started) >= stages.back().seconds) {
      stages.emplace_back();
      start = step.started;
      cpus.clear();
      gpus.clear();
    }
    cpus.insert(step.cpus.begin(), step.cpus.end());
    for (const host::GpuUsage& gpu : step.gpus) gpus.insert(gpu.index);
    stages.back() = {std::max(stages.back().seconds, seconds_between(start, step.started) + step.seconds),
                     static_cast<int>(cpus.size()), static_cast<int>(gpus.size())};
  }
  return stages;
}

std::vector<classes::Stage> measure(const fs::path& folder, const Environment& environment,
                                    Rehearsal& rehearsal) {
  std::vector<execution::StepRecord> steps;
  bool is_queued = false;
  for (const auto& [user, files] : classes::read_hand_in(classes::rehearsal_hand_in(folder))) {
    for (const execution::Record& record : files.runs) {
      if (execution::is_live(record.status)) {
        fail(Fault::usage, "run " + record.id + " is still going, so its time is not known",
             "rehearse the lab without --detach");
      }
      const execution::RunFolder run = execution::RunIndex(environment).find(record.id);
      if (record.error) {
        warn("run " + record.id + " has failed, and would for the students: " + record.error->message);
      }
      add_steps(run, steps);
      rehearsal.student_bytes += bytes_in(run.path());
      is_queued = is_queued || record.submitted;
      ++rehearsal.runs;
    }
  }
  std::vector<classes::Stage> stages = stages_of(std::move(steps));
  double in_steps = 0;
  for (const classes::Stage& stage : stages) in_steps += stage.seconds;
  // The rest is molrun's own work and the lab's other commands. On a cluster it is mostly waiting in the
  // queue.
  if (is_queued) rehearsal.student_seconds = in_steps;
  stages.push_back({.seconds = std::max(0.0, rehearsal.student_seconds - in_steps)});
  return stages;
}

}  // namespace

Rehearsal rehearse(const RehearseCommand& command, const plan::World& world) {
  const auto course = classes::joined_course(world.environment);
  if (!course) {
    fail(Fault::usage, "a rehearsal is for a class, and you are in none",
         "run molrun join with your class's file");
  }
  if (!classes::is_instructor(*course)) {
    fail(Fault::usage, "only the instructor, who owns " + course->source.string() + ", can rehearse");
  }
  const plan::Request settings = resolve_settings({}, course, world);
  if (plan::uses_queue(settings) && !command.cpus) {
    fail(Fault::usage, "molrun does not know how much of the cluster the class will have",
         "say so with --cpus and --gpus");
  }
  const fs::path folder =
      plan::data_folder(settings, world.environment) / "rehearsals" / execution::new_run_id("lab");
  Rehearsal rehearsal{.folder = folder / "work",
                      .students = command.students.value_or(course->students.empty()
                                                                ? usual_class_size
                                                                : static_cast<int>(course->students.size())),
                      .cpus = command.cpus.value_or(host::read_machine().usable_cpus),
                      .limits = classes::describe_limits(classes::enrolment_in(*course))};
  const fs::path lab = command.argv.empty() ? find_lab(command.lab) : fs::path();
  const Strings argv = lab.empty() ? command.argv : command_for(lab, rehearsal.folder, world.environment);
  (void)classes::prepare_class(course, world.catalog);
  copy_inputs(rehearsal.folder, lab, lab.empty() ? join(argv, " ") : read_file(lab));
  classes::make_hand_in(classes::rehearsal_hand_in(folder));

  const Environment variables{
      {classes::class_variable, course->source},
      {classes::rehearsal_variable, folder},
      {"PATH", own_path().parent_path().string() + ":" + variable(world.environment, "PATH")}};
  const Stopwatch watch;
  if (const int code =
          Process({argv, variables}, {.directory = rehearsal.folder, .out = STDERR_FILENO}).wait();
      code != 0) {
    fail(Fault::work,
         "the lab stopped with exit code " + std::to_string(code) + ", as it would for the students",
         "its error is above. The lab ran on copies of the current folder's files, in " +
             rehearsal.folder.string() +
             (is_notebook(lab)
                  ? ". If import molrun failed, the students' Python needs a .pth file that names " +
                        (installed_folder() / "python").string()
                  : ""));
  }
  rehearsal.preparation_seconds = classes::seconds_of_preparation(folder);
  rehearsal.student_seconds = watch.seconds() - rehearsal.preparation_seconds;
  const std::vector<classes::Stage> stages = measure(folder, world.environment, rehearsal);
  if (const int most_gpus = std::ranges::max(stages, {}, &classes::Stage::gpus).gpus; most_gpus > 0) {
    rehearsal.gpus = command.gpus ? *command.gpus
                                  : plan::count_visible_gpus(settings, world.environment).value_or(most_gpus);
  }
  rehearsal.time = classes::simulate_class(stages, rehearsal.students, rehearsal.cpus, rehearsal.gpus);
  return rehearsal;
}

}  // namespace molrun::commands
