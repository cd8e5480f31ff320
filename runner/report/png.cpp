#include "report/png.hpp"

#include <zlib.h>

#include "support/encoding.hpp"

namespace molrun::report {
namespace {

std::string big_endian(std::uint64_t number) {
  return {static_cast<char>(number >> 24U), static_cast<char>(number >> 16U), static_cast<char>(number >> 8U),
          static_cast<char>(number)};
}

const Bytef* bytes_of(const std::string& text) { return reinterpret_cast<const Bytef*>(text.data()); }

std::string chunk(const std::string& kind, std::string_view content) {
  const std::string body = kind + std::string(content);
  return big_endian(content.size()) + body + big_endian(::crc32_z(0, bytes_of(body), body.size()));
}

}  // namespace

std::string encode_png(std::string_view pixels, std::uint32_t width, std::string_view palette) {
  std::string rows;
  for (std::size_t at = 0; at < pixels.size(); at += width) {
    rows.append(1, '\0').append(pixels.substr(at, width));
  }
  uLongf size = ::compressBound(rows.size());
  std::string packed(size, '\0');
  if (::compress2(reinterpret_cast<Bytef*>(packed.data()), &size, bytes_of(rows), rows.size(),
                  Z_BEST_SPEED) != Z_OK) {
    throw std::bad_alloc();
  }
  packed.resize(size);
  const std::string eight_bit_palette{8, 3, 0, 0, 0};
  return "\x89PNG\r\n\x1a\n" +
         chunk("IHDR", big_endian(width) + big_endian(pixels.size() / width) + eight_bit_palette) +
         chunk("PLTE", palette) + chunk("IDAT", packed) + chunk("IEND", "");
}

std::string data_url(std::string_view media_type, std::string_view content) {
  return "data:" + std::string(media_type) + ";base64," + to_base64(content);
}

}  // namespace molrun::report
