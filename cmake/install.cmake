# What `cmake --install` puts under the prefix: the program, and the embedded library.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS sketchdb COMPONENT program)
install(DIRECTORY configs/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/configs COMPONENT program)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright COMPONENT program)

# The program writes its own manual page and completions. A sanitized one is not for installing.
if(NOT SKETCHDB_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  add_custom_command(TARGET sketchdb POST_BUILD
    COMMAND sketchdb manual > sketchdb.1
    COMMAND sketchdb completions bash > sketchdb.bash
    COMMAND sketchdb completions zsh > _sketchdb
    COMMAND sketchdb completions fish > sketchdb.fish
    BYPRODUCTS sketchdb.1 sketchdb.bash _sketchdb sketchdb.fish)
  set(built ${PROJECT_BINARY_DIR})
  set(data ${CMAKE_INSTALL_DATADIR})
  install(FILES ${built}/sketchdb.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT program)
  install(FILES ${built}/sketchdb.bash RENAME sketchdb
    DESTINATION ${data}/bash-completion/completions COMPONENT program)
  install(FILES ${built}/sketchdb.fish
    DESTINATION ${data}/fish/vendor_completions.d COMPONENT program)
  install(FILES ${built}/_sketchdb DESTINATION ${data}/zsh/site-functions COMPONENT unpackaged)
  install(FILES ${built}/_sketchdb
    DESTINATION ${data}/zsh/vendor-completions COMPONENT debian EXCLUDE_FROM_ALL)
endif()

# The library is the very archive that the program is linked from, so the program pays nothing for it.
set_target_properties(sketchdb_core PROPERTIES OUTPUT_NAME sketchdb EXPORT_NAME sketchdb)
target_compile_features(sketchdb_core INTERFACE cxx_std_20)
install(TARGETS sketchdb_core EXPORT sketchdb-targets
  COMPONENT library INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE COMPONENT library)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/sketchdb)
configure_file(cmake/sketchdb-config.cmake.in sketchdb-config.cmake @ONLY)
write_basic_package_version_file(sketchdb-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT sketchdb-targets NAMESPACE sketchdb:: DESTINATION ${package} COMPONENT library)
install(
  FILES ${PROJECT_BINARY_DIR}/sketchdb-config.cmake ${PROJECT_BINARY_DIR}/sketchdb-config-version.cmake
  DESTINATION ${package} COMPONENT library)
