#include "support/encoding.hpp"

#include "helpers/testing.hpp"

namespace molrun {
namespace {

using namespace std::string_literals;

TEST(Encoding, Utf16AndUtf32KeepCharactersBeyondAscii) {
  // The low byte of the second character is a K, and the third needs a surrogate pair.
  const std::string text = "\u03b2\u044b\U0001F9EC";
  EXPECT_EQ(to_utf8("\xFF\xFE\xB2\x03\x4B\x04\x3E\xD8\xEC\xDD"s, "f"), text);
  EXPECT_EQ(to_utf8("\xFE\xFF\x03\xB2\x04\x4B\xD8\x3E\xDD\xEC"s, "f"), text);
  EXPECT_EQ(to_utf8("\xFF\xFE\0\0\xB2\x03\0\0"s, "f"), "\u03b2");
  EXPECT_EQ(to_utf8(text, "f"), text);
  EXPECT_THAT(complaint_of([] { to_utf8("\xFF\xFEM\0K"s, "f"); }), HasSubstr("f: its UTF-16 text is cut"));
}

TEST(Encoding, Base64IsThatOfRfc4648) {
  EXPECT_EQ(to_base64(""), "");
  EXPECT_EQ(to_base64("f"), "Zg==");
  EXPECT_EQ(to_base64("fooba"), "Zm9vYmE=");
  EXPECT_EQ(to_base64(std::string(300, '\xFF')), std::string(400, '/'));
}

}  // namespace
}  // namespace molrun
