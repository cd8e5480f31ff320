// The bundle: one file that describes this machine, for a bug report and for planning elsewhere.
#pragma once

#include "doctor/doctor.hpp"

namespace molrun::doctor {

// `molrun-bundle-HOST.json`, if the user has named no file. Fails if the file is something else than a
// bundle.
fs::path choose_bundle_file(const Strings& operands);

// As JSON, without secrets. docs/reference/json.md lists its keys.
std::string make_bundle(const DoctorContext& context, const CheckResults& findings);

// On a login node, the command that writes a compute node's bundle; elsewhere empty.
std::string command_for_node_bundle(const DoctorContext& context);

}  // namespace molrun::doctor
