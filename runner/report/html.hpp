// A report as one page that needs no other file and no network.
#pragma once

#include "report/document.hpp"
#include "support/files.hpp"

namespace molrun::report {

// The sections' files are taken from the document, or else from below `folder`, and embedded in the page.
// Links are relative to that folder, and are made to work from `page_folder` if the page is saved elsewhere.
std::string render_html(const Document& document, const fs::path& folder = {},
                        const fs::path& page_folder = {});

}  // namespace molrun::report
