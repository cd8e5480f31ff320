// A report as one page that needs no other file and no network.
#pragma once

#include "report/document.hpp"

namespace molrun {

std::string render_html(const Document& document);

}  // namespace molrun
