#include "commands/secrets.hpp"

#include <cstdlib>

#include "support/pattern.hpp"
#include "support/process.hpp"

namespace molrun {

void take_out_secrets(Request& request) {
  const Pattern of_name(
      "(?i)(TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|APIKEY|_PWD|(^|_)(KEYS?|PASS|PAT))(_|$)",
      Pattern::Use::match);
  const Pattern login_in_url(R"((https?://|://[^/@\s]*:)[^/@\s]+@)", Pattern::Use::match);
  for (const auto& [name, value] : Environment(request.env)) {
    const bool is_passed_on = is_one_of(name, request.secrets);
    if (!is_passed_on && !of_name.matches(name) && !login_in_url.matches(value)) continue;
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

}  // namespace molrun
