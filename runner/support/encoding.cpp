#include "support/encoding.hpp"

#include <iconv.h>
#include <openssl/evp.h>

#include <cstdint>

#include "support/error.hpp"

namespace molrun {
inline namespace support {

std::string to_utf8(std::string bytes, const std::string& name) {
  using namespace std::string_view_literals;
  const bool is_utf32 = bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv);
  if (!is_utf32 && !bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) return bytes;
  const std::string encoding = is_utf32 ? "UTF-32" : "UTF-16";

  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv_t converter = ::iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    fail(Fault::machine, name + ": this machine's iconv cannot read " + encoding, "save the file as UTF-8");
  }
  ::iconv(converter, &from, &unread, &to, &room);
  ::iconv_close(converter);
  if (unread > 0) {
    fail(Fault::usage, name + ": its " + encoding + " text is cut short or damaged",
         "save it again, as UTF-8");
  }
  text.resize(text.size() - room);
  return text;
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');  // OpenSSL also writes the closing zero
  ::EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                    reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size()));
  return text;
}

}  // namespace support
}  // namespace molrun
