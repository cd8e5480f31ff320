// Small pictures, for inside a page or a plot.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace molrun {

// `pixels` has a byte for each, row by row, which picks one of the red, green and blue triples of `palette`.
std::string encode_png(std::string_view pixels, std::uint32_t width, std::string_view palette);

std::string data_url(std::string_view media_type, std::string_view content);

}  // namespace molrun
