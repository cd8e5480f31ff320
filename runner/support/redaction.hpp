// Recognising passwords and tokens, to keep them out of records and logs.
#pragma once

#include <string>
#include <string_view>

#include "support/command.hpp"

namespace molrun {
inline namespace support {

// Whether a variable's name, such as HF_TOKEN, says that its value is a secret.
bool is_secret_name(std::string_view name);

// Whether the text holds a URL with a password or a token in it.
bool has_login_in_url(std::string_view text);

// The command as shell_line gives it, but with *** in place of such secrets. Use it for every log message.
std::string redacted_line(Command command);

}  // namespace support
}  // namespace molrun
