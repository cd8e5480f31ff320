// molrun doctor
#include "doctor/doctor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "cli/settings.hpp"
#include "doctor/bundle.hpp"
#include "host/sysfs.hpp"
#include "support/console.hpp"
#include "support/signals.hpp"

namespace molrun::cli {
namespace {

std::string describe(const doctor::DoctorContext& context, const doctor::CheckResults& findings) {
  std::string text = fmt::format("Site {}, runtime {}\n\n", context.site.name, context.request.runtime);
  for (const auto& [topic, health, problem] : findings) {
    text += fmt::format("{:8} {}: {}\n", to_text(health), topic,
                        replace_all(format_problem(problem), "\n", "\n         "));
  }
  const auto count = [&](doctor::Health health) {
    return std::ranges::count(findings, health, &doctor::CheckResult::health);
  };
  return printable(text) + fmt::format("\n{}, {}\n", count_of(count(doctor::Health::failed), "failure"),
                                       count_of(count(doctor::Health::warning), "warning"));
}

void write_bundle(const fs::path& file, const doctor::DoctorContext& context,
                  const doctor::CheckResults& findings) {
  write_file(absolute_path(file), doctor::make_bundle(context, findings));
  say("wrote " + file.string() + "; it is plain text, so read it before you send it");
  if (const std::string command = doctor::command_for_node_bundle(context); !command.empty()) {
    say("this is a login node, so that file has no GPUs; for a compute node's bundle, run:\n  " + command);
  }
}

}  // namespace

int doctor_command(const Strings& args, const plan::World& world) {
  const Arguments arguments = parse_arguments(
      {.synopsis = "molrun doctor [OPTIONS] [--bundle [FILE]]",
       .description =
           "Check that runs can work here: runtimes, GPUs, ROCm, storage and datasets. It starts a small\n"
           "container (the image debian) with each installed runtime. The exit code is 3 if a check fails.",
       .options = {site_option(),
                   {"runtime", "NAME", "The container runtime that must work; by default, the site's"},
                   {"account", "NAME", "Your Slurm account, if it is not in your configuration"},
                   {"bundle", "",
                    "Also write one file, without secrets, that describes this machine for a bug report"}},
       .examples = {"molrun doctor", "molrun doctor --runtime docker --json", "molrun doctor --bundle"},
       .most_operands = 1},
      args);
  if (!arguments.operands.empty() && !arguments.flag("bundle")) {
    fail(Fault::usage, "unexpected argument '" + arguments.operands.front() + "'",
         "only --bundle takes a file");
  }
  const fs::path bundle = arguments.flag("bundle") ? doctor::choose_bundle_file(arguments.operands) : "";
  const commands::SettingOptions options = read_setting_options(arguments);
  const auto course = classes::joined_course(world.environment);
  const doctor::DoctorContext context{commands::choose_site(options.site, course, world),
                                      commands::resolve_settings(options, course, world), world,
                                      host::system_root(world.environment)};
  hold_signals();
  const doctor::CheckResults findings = doctor::examine(context);
  throw_if_stopped();
  print(arguments.flag("json") ? doctor_json(context, findings) : describe(context, findings));
  if (!bundle.empty()) write_bundle(bundle, context, findings);
  return std::ranges::count(findings, doctor::Health::failed, &doctor::CheckResult::health) > 0
             ? static_cast<int>(Fault::machine)
             : 0;
}

}  // namespace molrun::cli
