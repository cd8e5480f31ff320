// What --json prints, apart from the record. Outside scripts rely on these keys: add, but never remove.
#pragma once

#include <string>
#include <vector>

#include "analysis/formats/mdlog.hpp"
#include "classes/class_report.hpp"
#include "commands/export.hpp"
#include "commands/rehearse.hpp"
#include "doctor/doctor.hpp"
#include "execution/log_reader.hpp"
#include "host/gpus.hpp"
#include "plan/explanation.hpp"
#include "schedulers/scheduler.hpp"

namespace molrun::cli {

// A parsed mdrun log, and the name of its file.
struct NamedMdLog {
  std::string file;
  analysis::MdLog log;
};

std::string version_json();
std::string error_json(const Problem& problem);
std::string plan_json(const plan::Task& task, const plan::Plan& plan, const plan::Explanation& explanation,
                      const schedulers::JobPlan& submission);
std::string logs_json(const std::vector<execution::LogFile>& logs);
std::string report_json(const std::vector<execution::Record>& records, const fs::path& page);
std::string table_json(const std::string& key, const Table& table);  // an object for each row
std::string values_json(const Values& values);
std::string class_report_json(const classes::ClassReport& report);
std::string export_json(const commands::Export& packed);
std::string rehearsal_json(const commands::Rehearsal& rehearsal);
std::string recipe_json(const catalog::Recipe& recipe);
std::string image_json(const catalog::Catalog& catalog, const std::string& name);
std::string dataset_json(const catalog::Dataset& dataset);
std::string site_json(const catalog::Site& site);
std::string exec_json(const Command& command, int exit_code);
std::string gpus_json(const host::GpuSurvey& survey, const std::vector<host::Claim>& claims);
std::string doctor_json(const doctor::DoctorContext& context, const doctor::CheckResults& findings);
std::string mdlog_json(const std::vector<NamedMdLog>& logs);

}  // namespace molrun::cli
