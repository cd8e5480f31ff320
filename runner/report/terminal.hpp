// Reports as plain text. Each function returns whole lines.
#pragma once

#include "report/document.hpp"

namespace molrun::report {

std::string render_table(const Table& table, const std::string& indent = "");
std::string render_text(const Document& document);

}  // namespace molrun::report
