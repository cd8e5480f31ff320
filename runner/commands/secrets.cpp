#include "commands/secrets.hpp"

#include <cstdlib>

#include "support/process.hpp"
#include "support/redaction.hpp"

namespace molrun::commands {

void take_out_secrets(plan::Request& request) {
  for (const auto& [name, value] : Environment(request.env)) {
    const bool is_passed_on = is_one_of(name, request.secrets);
    if (!is_passed_on && !is_secret_name(name) && !has_login_in_url(value)) continue;
    ::setenv(name.c_str(), value.c_str(), is_passed_on && own_environment().contains(name) ? 0 : 1);
    if (!is_passed_on) request.secrets.push_back(name);
    request.env.erase(name);
  }
}

Strings without_secrets(Strings args, const Strings& secrets) {
  for (std::size_t i = 0; i < args.size(); ++i) {
    const std::string prefix = i > 0 && args[i - 1] == "--env" ? "" : "--env=";
    for (const std::string& name : secrets) {
      if (args[i].starts_with(prefix + name + "=")) args[i] = prefix + name;
    }
  }
  return args;
}

}  // namespace molrun::commands
