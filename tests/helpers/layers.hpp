// Tests use the names of all layers without their prefixes.
#pragma once

namespace molrun {

namespace analysis {}
namespace preparation {}
namespace catalog {}
namespace host {}
namespace runtimes {}
namespace store {}
namespace report {}
namespace plan {}
namespace execution {}
namespace run_report {}
namespace classes {}
namespace runs {}
namespace schedulers {}
namespace workloads {}
namespace doctor {}
namespace commands {}
namespace cli {}

using namespace analysis;
using namespace preparation;
using namespace catalog;
using namespace host;
using namespace runtimes;
using namespace store;
using namespace report;
using namespace plan;
using namespace execution;
using namespace run_report;
using namespace classes;
using namespace runs;
using namespace schedulers;
using namespace workloads;
using namespace doctor;
using namespace commands;
using namespace cli;

}  // namespace molrun
