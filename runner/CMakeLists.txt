option(Boost_USE_STATIC_LIBS "Link Boost statically" ON)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS filesystem)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_library(CRYPTO_LIBRARY NAMES libcrypto.a crypto REQUIRED)  # loading all of it for one hash slows every start
find_package(Iconv REQUIRED)
find_package(LibArchive REQUIRED)
find_package(simdjson REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(yaml_cpp REQUIRED IMPORTED_TARGET yaml-cpp)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY NAMES libcsv.a csv REQUIRED)
find_path(GEMMI_INCLUDE_DIR gemmi/model.hpp REQUIRED)
find_library(GEMMI_LIBRARY gemmi_cpp)  # up to 0.5 it is all in its headers
find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)
find_path(MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp REQUIRED)

# One library a folder, each built on those before it. scripts/check-layers reads this list.
set(layers support analysis catalog host runtimes store report plan execution run_report classes runs schedulers workloads doctor commands cli)

foreach(layer IN LISTS layers)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(main|mmcif).cpp$")
  add_library(molrun_${layer} STATIC ${sources})
  target_link_libraries(molrun_${layer} PUBLIC ${below})
  set(below molrun_${layer})
endforeach()

target_include_directories(molrun_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(molrun_support SYSTEM PRIVATE ${CSV_INCLUDE_DIR})
target_compile_definitions(molrun_support PUBLIC MOLRUN_VERSION="${PROJECT_VERSION}" PRIVATE OPENSSL_API_COMPAT=10101)
target_link_libraries(molrun_support
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE Boost::filesystem ${CRYPTO_LIBRARY} ${CSV_LIBRARY} Iconv::Iconv PkgConfig::re2 spdlog::spdlog)
add_library(molrun_mmcif STATIC analysis/fold/mmcif.cpp)
set_target_properties(molrun_mmcif PROPERTIES CXX_STANDARD 17)  # Clang cannot compile gemmi's CIF types as C++20
target_include_directories(molrun_mmcif PRIVATE .)
target_include_directories(molrun_mmcif SYSTEM PRIVATE ${GEMMI_INCLUDE_DIR})
target_compile_options(molrun_mmcif PRIVATE -O2)
if(GEMMI_LIBRARY)
  target_link_libraries(molrun_mmcif PUBLIC ${GEMMI_LIBRARY} ZLIB::ZLIB)
endif()
target_link_libraries(molrun_analysis PRIVATE molrun_mmcif simdjson::simdjson Threads::Threads ZLIB::ZLIB ${CMAKE_DL_LIBS})
target_include_directories(molrun_analysis SYSTEM PRIVATE ${GEMMI_INCLUDE_DIR} ${HIGHWAY_INCLUDE_DIR})
# Highway includes this file again for each instruction set.
set_source_files_properties(analysis/kernels/cpu/cpu.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The one layer that computes. Nothing in it reads errno or traps after arithmetic, and so its loops can be vectorised.
target_compile_options(molrun_analysis PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3> -fno-math-errno -fno-trapping-math)
target_link_libraries(molrun_catalog PRIVATE PkgConfig::yaml_cpp)
list(JOIN MOLRUN_USUAL_GPUS " " usual)
list(JOIN MOLRUN_HIP_FLAGS " " flags)
target_compile_definitions(molrun_store PRIVATE MOLRUN_USUAL_GPUS="${usual}" MOLRUN_HIP_FLAGS="${flags}")
target_link_libraries(molrun_store PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(molrun_store SYSTEM PRIVATE ${LibArchive_INCLUDE_DIRS})  # it is loaded when needed
target_include_directories(molrun_report SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
target_link_libraries(molrun_report PRIVATE ZLIB::ZLIB)
target_link_libraries(molrun_execution PRIVATE simdjson::simdjson)
target_link_libraries(molrun_schedulers PRIVATE rt)
target_link_libraries(molrun_cli PRIVATE CLI11::CLI11)

include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
embed_text(molrun_host host/amd_gpus.txt)
embed_text(molrun_report report/page.css)
embed_text(molrun_report report/page.html)
embed_text(molrun_report report/page.js)
embed_text(molrun_report report/plot.svg)
include(${PROJECT_SOURCE_DIR}/cmake/viewer.cmake)

add_executable(molrun cli/main.cpp)
target_link_libraries(molrun PRIVATE molrun_cli)

add_subdirectory(analysis/bridge)
add_subdirectory(analysis/kernels/hip)
