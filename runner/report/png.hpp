// Small pictures, for inside a page or a plot.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace molrun::report {

// `pixels` has one byte for each pixel, row by row. The byte is an index into `palette`, a list of RGB
// triples.
std::string encode_png(std::string_view pixels, std::uint32_t width, std::string_view palette);

// A "data:" URL, with which a page holds the content itself.
std::string data_url(std::string_view media_type, std::string_view content);

}  // namespace molrun::report
