# Installing and packaging. The build folder gets the same layout as an installed tree, so either
# can be a plugin's CMAKE_PREFIX_PATH. Every path in it is relative, so it can be moved.
include(CMakePackageConfigHelpers)

function(ksweep_provide_folder source destination)
  cmake_path(GET destination PARENT_PATH parent)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${source} ${PROJECT_BINARY_DIR}/${destination} SYMBOLIC)
  install(DIRECTORY ${source}/ DESTINATION ${destination})
endfunction()

ksweep_provide_folder(framework/include/ksweep include/ksweep)
ksweep_provide_folder(plugins/graph/input/include include/ksweep-graph/input)
ksweep_provide_folder(plugins/graph/library/include include/ksweep-graph/library)
ksweep_provide_folder(tools/cluster share/ksweep/cluster)
install(DIRECTORY experiments DESTINATION share/ksweep)
install(DIRECTORY examples DESTINATION share/ksweep OPTIONAL)
install(DIRECTORY docs DESTINATION share/doc/ksweep)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/ksweep)
install(FILES tools/completion.bash DESTINATION share/bash-completion/completions RENAME ksweep)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/ksweep/templates)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/tools/templates/plugin
     ${PROJECT_BINARY_DIR}/share/ksweep/templates/plugin SYMBOLIC)
install(DIRECTORY tools/templates/plugin ${PROJECT_BINARY_DIR}/share/ksweep/templates/like
        DESTINATION share/ksweep/templates)

install(TARGETS ksweep ksweep-worker ksweep-graph RUNTIME DESTINATION bin)
set_target_properties(ksweep_graph ksweep_graph_io ksweep_support PROPERTIES
                      ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ksweep)
install(TARGETS ksweep_graph ksweep_graph_io ksweep_support ARCHIVE DESTINATION lib/ksweep)
get_property(bundled_plugins GLOBAL PROPERTY KSWEEP_BUNDLED_PLUGINS)
install(TARGETS ${bundled_plugins} LIBRARY DESTINATION lib/ksweep/plugins)

set(package_folder ${PROJECT_BINARY_DIR}/lib/cmake/ksweep)
configure_file(cmake/ksweepConfig.cmake.in ${package_folder}/ksweepConfig.cmake @ONLY)
foreach(module CudaSupport KsweepPlugin)
  configure_file(cmake/${module}.cmake ${package_folder}/${module}.cmake COPYONLY)
endforeach()
write_basic_package_version_file(${package_folder}/ksweepConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(DIRECTORY ${package_folder} DESTINATION lib/cmake)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The ksweep project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Verified kernel sweeps, with every timing in SQLite")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, g++, make, libfmt-dev, zlib1g-dev")
include(CPack)
