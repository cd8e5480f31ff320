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

option(MOLRUN_TESTS "Build the tests and the benchmark" OFF)
option(MOLRUN_WERROR "Treat warnings as errors" OFF)

# Designated initialisers leave fields to their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers
                    $<$<BOOL:${MOLRUN_WERROR}>:-Werror>)

add_subdirectory(runner)

# The program finds the catalog beside it: in the build tree through links, so edits count at once.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/catalog)
foreach(folder recipes containers datasets sites diagnoses libexec)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/catalog/${folder} SYMBOLIC)
  install(DIRECTORY ${folder} DESTINATION share/molrun)
endforeach()
install(TARGETS molrun DESTINATION bin)

if(MOLRUN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
