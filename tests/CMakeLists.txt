find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_compile_options(-O0)  # halves the time to compile them

file(GLOB helper_sources CONFIGURE_DEPENDS helpers/*.cpp)
add_library(test_helpers STATIC ${helper_sources})
target_include_directories(test_helpers PUBLIC .)
target_compile_definitions(test_helpers PRIVATE
  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${PROJECT_BINARY_DIR}")
target_link_libraries(test_helpers PUBLIC molrun_cli GTest::gmock GTest::gtest)

# A libamdhip64 that runs the kernels' source on the CPU. Its folder serves as ROCM_PATH.
add_library(molrun-stand-in SHARED stand_in/runtime.cpp)
target_include_directories(molrun-stand-in PRIVATE . ${PROJECT_SOURCE_DIR}/runner)
target_compile_options(molrun-stand-in PRIVATE -O1 -fsanitize=bounds -fsanitize-undefined-trap-on-error)
set_target_properties(molrun-stand-in PROPERTIES
  OUTPUT_NAME amdhip64 SOVERSION 6 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-in/lib)

file(GLOB unit_sources CONFIGURE_DEPENDS */*_test.cpp)
list(FILTER unit_sources EXCLUDE REGEX "/system/[^/]*$")
add_executable(molrun_unit_tests ${unit_sources} fuzz/parsers.cpp)
target_link_libraries(molrun_unit_tests PRIVATE test_helpers GTest::gtest_main molrun-stand-in rapidcheck)
if(TARGET hip-kernels)
  add_dependencies(molrun_unit_tests hip-kernels)
endif()
gtest_discover_tests(molrun_unit_tests PROPERTIES LABELS unit TIMEOUT 60)

# The Python side of the recipes msa and fold. Only search_programs starts HMMER, HH-suite and MMseqs2.
foreach(part alignments own_alignment search_server search_programs)
  add_test(NAME Fold.${part} COMMAND python3 -B -m unittest test_${part}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/fold)
  set_tests_properties(Fold.${part} PROPERTIES LABELS unit TIMEOUT 60)
endforeach()
set_tests_properties(Fold.search_programs PROPERTIES LABELS system TIMEOUT 600)
# The engines' stand-ins need packages, which ./dev installs for the system's Python.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin)
add_test(NAME Fold.predict COMMAND ${SYSTEM_PYTHON} -B -m unittest test_predict
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/fold)
set_tests_properties(Fold.predict PROPERTIES LABELS system TIMEOUT 300)

# The completion in real shells, the generated reference, the Python module, and the labs in a Jupyter kernel.
function(add_python_test name folder target)
  add_test(NAME ${name} COMMAND ${SYSTEM_PYTHON} -B -m unittest ${target} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  set_tests_properties(${name} PROPERTIES LABELS system TIMEOUT 900
                       ENVIRONMENT "MOLRUN_TEST_BUILD=${PROJECT_BINARY_DIR};MOLRUN_PROGRAM=${PROJECT_BINARY_DIR}/molrun")
endfunction()
foreach(part completion reference)
  add_python_test(Shell.${part} shell test_${part})
endforeach()
foreach(part module kernel)
  add_python_test(Python.${part} python test_${part})
endforeach()
foreach(lab scaling water prediction ligand)
  add_python_test(Labs.${lab} python test_labs.Labs.test_${lab})
endforeach()

# The first test to need an image builds it, which can take minutes.
set(MOLRUN_TEST_SECONDS 1200 CACHE STRING "The time limit of one system test")
file(GLOB system_sources CONFIGURE_DEPENDS system/*.cpp)
add_executable(molrun_system_tests ${system_sources})
target_link_libraries(molrun_system_tests PRIVATE test_helpers GTest::gtest_main)
list(JOIN MOLRUN_HIP_FLAGS " " flags)
target_compile_definitions(molrun_system_tests PRIVATE MOLRUN_CLANG="${MOLRUN_CLANG}" MOLRUN_HIP_FLAGS="${flags}"
                           MOLRUN_GMX="${MOLRUN_CONDA_PREFIX}/bin/gmx")
add_dependencies(molrun_system_tests molrun molrun-stand-in)
gtest_discover_tests(molrun_system_tests NO_PRETTY_VALUES PROPERTIES LABELS system TIMEOUT ${MOLRUN_TEST_SECONDS})

foreach(part overhead scale alphafold gromacs)
  add_executable(molrun_${part}_bench bench/${part}.cpp)
  target_link_libraries(molrun_${part}_bench PRIVATE test_helpers)
  add_dependencies(molrun_${part}_bench molrun)
endforeach()
target_sources(molrun_alphafold_bench PRIVATE bench/fold_scale.cpp)
target_sources(molrun_overhead_bench PRIVATE bench/scale_tables.cpp)
target_sources(molrun_scale_bench PRIVATE bench/scale_tables.cpp)

if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  return()  # the limits are measured with its instructions
endif()
add_executable(molrun_analysis_bench bench/analysis.cpp bench/machine_limits.cpp)
target_compile_options(molrun_analysis_bench PRIVATE -O2 -fno-tree-vectorize -ffp-contract=fast)
target_compile_definitions(molrun_analysis_bench PRIVATE MOLRUN_GMX="${MOLRUN_CONDA_PREFIX}/bin/gmx")
target_link_libraries(molrun_analysis_bench PRIVATE test_helpers)
add_dependencies(molrun_analysis_bench molrun)
