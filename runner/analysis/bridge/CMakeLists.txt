# Not by its CMake package: Debian's fails unless the gmx programs are installed, and conda-forge's always.
find_library(libgromacs gromacs HINTS ${MOLRUN_CONDA_PREFIX} ENV GROMACS_DIR PATH_SUFFIXES lib.SSE2 lib lib64 NO_CACHE)
find_path(gromacs_headers gromacs/fileio/confio.h HINTS ${MOLRUN_CONDA_PREFIX} ENV GROMACS_DIR PATH_SUFFIXES include NO_CACHE)
if(gromacs_headers)
  file(STRINGS ${gromacs_headers}/gromacs/version.h is_recent REGEX "define GMX_VERSION 20(2[2-9]|[3-9])")
endif()
if(NOT libgromacs OR NOT is_recent)
  message(WARNING "No libgromacs of 2022 or later: molrun will read tpr files by way of an image, and no gro or pdb topology")
  return()
endif()

add_executable(molrun-gromacs main.cpp)
set_target_properties(molrun-gromacs PROPERTIES CXX_STANDARD 17)  # for the 2022 headers
target_include_directories(molrun-gromacs PRIVATE ${PROJECT_SOURCE_DIR}/runner)
target_include_directories(molrun-gromacs SYSTEM PRIVATE ${gromacs_headers})
target_compile_definitions(molrun-gromacs PRIVATE GMX_DOUBLE=0)
target_compile_options(molrun-gromacs PRIVATE -O2)
target_link_libraries(molrun-gromacs PRIVATE ${libgromacs} ${CMAKE_DL_LIBS})
add_dependencies(molrun molrun-gromacs)
install(TARGETS molrun-gromacs RUNTIME_DEPENDENCY_SET bridge_libraries DESTINATION lib/molrun)
if(NOT MOLRUN_CONDA_PREFIX)
  set_target_properties(molrun-gromacs PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  return()
endif()

# An installation brings conda-forge's libgromacs along, with its libraries and its tables of residues and masses.
# Unlike RUNPATH, RPATH holds for the libraries' own needs too.
set_target_properties(molrun-gromacs PROPERTIES BUILD_RPATH ${MOLRUN_CONDA_PREFIX}/lib INSTALL_RPATH $ORIGIN)
target_link_options(molrun-gromacs PRIVATE LINKER:--disable-new-dtags LINKER:--allow-shlib-undefined)
install(RUNTIME_DEPENDENCY_SET bridge_libraries DESTINATION lib/molrun
        POST_INCLUDE_REGEXES ^${MOLRUN_CONDA_PREFIX}/lib POST_EXCLUDE_REGEXES .)
file(GLOB tables ${MOLRUN_CONDA_PREFIX}/share/gromacs/top/*.dat)
install(FILES ${tables} DESTINATION lib/molrun/share/gromacs/top)
