// Converting between bytes and text.
#pragma once

#include <string>
#include <string_view>

namespace molrun {
inline namespace support {

// A file's content as UTF-8. A byte-order mark of UTF-16 or UTF-32 says what to convert from; without one,
// the bytes are returned as they are. `name` is for the error message.
std::string to_utf8(std::string bytes, const std::string& name);

std::string to_base64(std::string_view bytes);

}  // namespace support
}  // namespace molrun
