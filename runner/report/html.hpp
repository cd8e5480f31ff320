// A report as one page that needs no other file and no network.
#pragma once

#include "report/document.hpp"
#include "support/files.hpp"

namespace molrun::report {

// The pictures that are found below `folder` are embedded in the page.
std::string render_html(const Document& document, const fs::path& folder = {});

}  // namespace molrun::report
