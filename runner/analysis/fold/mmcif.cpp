#include "analysis/fold/mmcif.hpp"

#include <gemmi/cif.hpp>
#include <gemmi/mmcif.hpp>

namespace molrun::analysis {
namespace {

// gemmi finds no atoms without these columns, which PyMOL and other programs leave out.
void complete_atom_table(gemmi::cif::Block& block) {
  gemmi::cif::Loop* loop = block.find_loop("_atom_site.id").get_loop();
  if (loop == nullptr) return;
  for (const auto& [name, value] :
       {std::pair("auth_seq_id", "?"), {"label_alt_id", "."}, {"occupancy", "1"}, {"B_iso_or_equiv", "0"}}) {
    const std::string tag = std::string("_atom_site.") + name;
    if (loop->has_tag(tag)) continue;
    const int copied = value[0] == '?' ? loop->find_tag("_atom_site.label_seq_id") : -1;
    std::vector<std::string> values;
    for (auto row = loop->values.begin(); row != loop->values.end();
         row += static_cast<std::ptrdiff_t>(loop->width())) {
      values.insert(values.end(), row, row + static_cast<std::ptrdiff_t>(loop->width()));
      values.push_back(copied >= 0 ? row[copied] : value);
    }
    loop->tags.push_back(tag);
    loop->values = std::move(values);
  }
}

gemmi::cif::Document read_document(const std::string& text, std::map<std::string, std::string>* parents) {
  gemmi::cif::Document document = gemmi::cif::read_memory(text.data(), text.size(), "line");
  complete_atom_table(document.blocks.at(0));
  if (parents != nullptr) {
    for (auto row :
         document.blocks.at(0).find("_pdbx_struct_mod_residue.", {"label_comp_id", "parent_comp_id"})) {
      parents->emplace(row.str(0), row.str(1));
    }
  }
  return document;
}

gemmi::cif::Document with_listed_plddts(gemmi::cif::Document document) {
  gemmi::cif::Block& block = document.blocks.at(0);
  gemmi::cif::Column factors = block.find_values("_atom_site.B_iso_or_equiv");
  if (std::adjacent_find(factors.begin(), factors.end(), std::not_equal_to()) == factors.end()) {
    std::map<std::pair<std::string, std::string>, std::string> plddts;
    for (auto row : block.find("_ma_qa_metric_local.", {"label_asym_id", "label_seq_id", "metric_value"})) {
      plddts.emplace(std::pair(row[0], row[1]), row[2]);
    }
    for (auto row : block.find("_atom_site.", {"label_asym_id", "label_seq_id", "B_iso_or_equiv"})) {
      if (const auto plddt = plddts.find({row[0], row[1]}); plddt != plddts.end()) row[2] = plddt->second;
    }
  }
  return document;
}

}  // namespace

gemmi::Structure parse_mmcif(const std::string& text, std::map<std::string, std::string>* parents) {
  return gemmi::make_structure(read_document(text, parents));
}

gemmi::Structure parse_predicted_mmcif(const std::string& text) {
  return gemmi::make_structure(with_listed_plddts(read_document(text, nullptr)));
}

}  // namespace molrun::analysis
