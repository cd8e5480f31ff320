cmake_minimum_required(VERSION 3.22)
project(molrun VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE MinSizeRel)  # molrun waits for others; what counts is how soon it has loaded
endif()

# Each library or program is one translation unit. Most of a file's time goes to the same headers and templates.
option(CMAKE_UNITY_BUILD "Compile the sources of a target together" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

option(MOLRUN_TESTS "Build the tests and the benchmark" OFF)
option(MOLRUN_FUZZ "Build the fuzzer, with Clang, and everything with its sanitizers" OFF)
option(MOLRUN_WERROR "Treat warnings as errors" OFF)
set(MOLRUN_CONDA_PREFIX "" CACHE PATH "An environment with the packages of packaging/bundled.txt, to install with molrun")

# Designated initialisers leave fields to their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers
                    $<$<BOOL:${MOLRUN_WERROR}>:-Werror>)
if(MOLRUN_FUZZ)
  add_compile_options(-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -fno-sanitize-recover=all
                      -fsanitize=fuzzer-no-link,address,undefined,float-cast-overflow)
  add_link_options(-fsanitize=address,undefined)
endif()

# All that the GPU's module is made of, below runner/, and what it is built for if the compiler can.
file(GLOB MOLRUN_KERNEL_SOURCES RELATIVE ${PROJECT_SOURCE_DIR}/runner CONFIGURE_DEPENDS runner/analysis/kernels/hip/*.hpp)
list(APPEND MOLRUN_KERNEL_SOURCES analysis/kernels/hip/kernels.hip analysis/kernels/patch.hpp analysis/kernels/qcp.hpp)
set(MOLRUN_USUAL_GPUS gfx906 gfx908 gfx90a gfx942 gfx950)
set(MOLRUN_KERNEL_FLAGS -std=c++20 -O3 --cuda-device-only -nogpuinc -nogpulib)
# Version 4 is the newest format of code objects that all of ROCm 5 loads. ROCm 6 and 7 load it too.
set(MOLRUN_HIP_FLAGS -xhip ${MOLRUN_KERNEL_FLAGS} -mcode-object-version=4)

add_subdirectory(runner)
include(cmake/install.cmake)

if(MOLRUN_TESTS)
  enable_testing()
  add_subdirectory(tests)
elseif(MOLRUN_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
