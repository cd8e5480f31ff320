# What is installed beside the program. Its compiled parts, in lib/molrun, say so where they are built.
install(TARGETS molrun DESTINATION bin)

# The program finds the catalog beside it: in the build tree through links, so edits count at once.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/catalog)
foreach(folder recipes containers datasets sites diagnoses libexec python docs/labs)
  get_filename_component(name ${folder} NAME)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/catalog/${name} SYMBOLIC)
  install(DIRECTORY ${folder} DESTINATION share/molrun PATTERN __pycache__ EXCLUDE)
endforeach()

# The kernels' source, for `molrun build-kernels`.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/runner ${PROJECT_BINARY_DIR}/catalog/src SYMBOLIC)
foreach(file IN LISTS MOLRUN_KERNEL_SOURCES)
  get_filename_component(folder ${file} DIRECTORY)
  install(FILES runner/${file} DESTINATION share/molrun/src/${folder})
endforeach()

if(MOLRUN_CONDA_PREFIX)
  foreach(program micromamba skopeo)
    file(CREATE_LINK ${MOLRUN_CONDA_PREFIX}/bin/${program} ${PROJECT_BINARY_DIR}/${program} SYMBOLIC)
    install(PROGRAMS ${MOLRUN_CONDA_PREFIX}/bin/${program} DESTINATION lib/molrun)
  endforeach()
endif()

add_custom_command(OUTPUT molrun.1
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:molrun> -DVERSION=${PROJECT_VERSION} -DPAGE=molrun.1
          -DTEMPLATE=${PROJECT_SOURCE_DIR}/packaging/molrun.1.in -P ${PROJECT_SOURCE_DIR}/cmake/man_page.cmake
  DEPENDS molrun packaging/molrun.1.in cmake/man_page.cmake
  VERBATIM)
add_custom_target(installable ALL DEPENDS molrun.1)
install(FILES ${PROJECT_BINARY_DIR}/molrun.1 DESTINATION share/man/man1)
install(FILES packaging/completion.bash DESTINATION share/bash-completion/completions RENAME molrun)
# Debian's zsh searches only the second.
foreach(folder site-functions vendor-completions)
  install(FILES packaging/completion.zsh DESTINATION share/zsh/${folder} RENAME _molrun)
endforeach()
install(FILES packaging/completion.fish DESTINATION share/fish/vendor_completions.d RENAME molrun.fish)
install(FILES README.md DESTINATION share/doc/molrun)
install(DIRECTORY docs DESTINATION share/doc/molrun)
