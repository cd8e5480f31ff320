find_package(GROMACS CONFIG NAMES gromacs QUIET)
if(NOT GROMACS_FOUND)
  message(WARNING "No libgromacs: molrun will read tpr files by way of an image, and no gro or pdb topology")
  return()
endif()

add_executable(molrun-gromacs main.cpp)
set_target_properties(molrun-gromacs PROPERTIES CXX_STANDARD 17 INSTALL_RPATH_USE_LINK_PATH ON)  # for the 2022 headers
target_include_directories(molrun-gromacs PRIVATE ${PROJECT_SOURCE_DIR}/runner)
target_compile_options(molrun-gromacs PRIVATE -O2)
target_link_libraries(molrun-gromacs PRIVATE Gromacs::libgromacs ${CMAKE_DL_LIBS})
add_dependencies(molrun molrun-gromacs)
install(TARGETS molrun-gromacs DESTINATION lib/molrun)
