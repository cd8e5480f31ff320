#include "system/fixture.hpp"

#include "execution/run_folder.hpp"
#include "plan/plan.hpp"

namespace molrun {

testing::AssertionResult exits(int code, const Output& output) {
  if (output.exit_code == code) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "exit code " << output.exit_code << "\n" << output.out << output.err;
}

Strings SystemTest::run_args(const Strings& more) const {
  Strings args{"run", "r.yaml", "--out", "out", "--runtime", runtime};
  append(args, more);
  return args;
}

Record SystemTest::status(const std::string& folder) {
  const Output output = molrun({"status", folder, "--json"});
  EXPECT_TRUE(exits(0, output));
  return decode_file<Record>(write("status.json", output.out)).value();
}

std::string SystemTest::step_statuses(const std::string& folder) {
  Strings parts;
  for (const StepRecord& step : status(folder).steps) parts.push_back(step.name + ":" + to_text(step.status));
  return join(parts, " ");
}

testing::AssertionResult SystemTest::wait_for_file(Process& process, const fs::path& name) const {
  eventually([&] { return is_present(path() / name) || process.poll(); });
  if (is_present(path() / name)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << name << " never appeared\n" << read("background.log");
}

Strings SystemTest::leftovers(const std::string& folder) {
  Strings found;
  for (const Attempt& attempt : RunFolder(path() / folder).last_attempts()) {
    const AttemptStart step = attempt.start();
    for (const int pid : marked_processes(step_variable, step.mark)) {
      found.push_back("process " + std::to_string(pid));
    }
    if (step.discard.empty()) continue;
    Strings exists(step.discard.begin(), std::ranges::find(step.discard, "rm"));
    append(exists, {"container", "exists", step.mark});
    if (capture({exists}).exit_code != 1) found.push_back("container " + step.mark);
  }
  return found;
}

void InPodman::SetUp() {
  runtime = "podman";
  NEED(is_installed(runtime), runtime);
}

void InEachRuntime::SetUp() {
  runtime = GetParam();
  NEED(runtime == "host" || is_installed(runtime), runtime);
}

}  // namespace molrun
