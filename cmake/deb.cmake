# `cpack` makes two Debian packages: sketchdb and libsketchdb-dev.

# These two have fixed places, so only the package has them.
install(FILES packaging/sketchdb.service
  DESTINATION lib/systemd/system COMPONENT debian EXCLUDE_FROM_ALL)
install(FILES configs/nginx.yaml RENAME agent.yaml
  DESTINATION /etc/sketchdb COMPONENT debian EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The sketchdb developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "database of mergeable sketches, with error bounds")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# A package depends on the libraries of the release that built it.
cmake_host_system_information(RESULT release QUERY DISTRIB_VERSION_ID)
set(CPACK_DEBIAN_PACKAGE_RELEASE 1~deb${release})

set(CPACK_COMPONENTS_ALL program debian library)
set(CPACK_COMPONENT_PROGRAM_GROUP main)
set(CPACK_COMPONENT_DEBIAN_GROUP main)
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME sketchdb)
set(CPACK_DEBIAN_MAIN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_MAIN_DESCRIPTION "Folds logs into small cells, drops the events, and answers SQL.")
set(CPACK_DEBIAN_MAIN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_MAIN_PACKAGE_DEPENDS "passwd, tzdata")
set(CPACK_DEBIAN_MAIN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_MAIN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm)
list(TRANSFORM CPACK_DEBIAN_MAIN_PACKAGE_CONTROL_EXTRA PREPEND ${PROJECT_SOURCE_DIR}/packaging/)

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libsketchdb-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The static C++ library, with its headers and CMake package.")
string(JOIN ", " CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS
  libcctz-dev libfmt-dev libre2-dev libsimdjson-dev libsqlite3-dev libssl-dev libxxhash-dev
  libyaml-cpp-dev libzstd-dev pkg-config tzdata)

include(CPack)
