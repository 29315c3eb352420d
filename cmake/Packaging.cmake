# Installing and packaging. The build folder gets the same layout as an installed tree, so either
# can be a plugin's CMAKE_PREFIX_PATH. Every path in it is relative, so it can be moved.
include(CMakePackageConfigHelpers)

function(ksweep_provide_folder source destination)
  cmake_path(GET destination PARENT_PATH parent)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${source} ${PROJECT_BINARY_DIR}/${destination} SYMBOLIC)
  install(DIRECTORY ${source}/ DESTINATION ${destination} PATTERN __pycache__ EXCLUDE)
endfunction()

ksweep_provide_folder(framework/include/ksweep include/ksweep)
ksweep_provide_folder(plugins/graph/input/include include/ksweep-graph/input)
ksweep_provide_folder(plugins/graph/library/include include/ksweep-graph/library)
ksweep_provide_folder(tools/cluster share/ksweep/cluster)
ksweep_provide_folder(tools/python/ksweep share/ksweep/python/ksweep)
ksweep_provide_folder(experiments share/ksweep/experiments)
ksweep_provide_folder(examples share/ksweep/examples)

# Installs a page and whatever it links to, each where it lies in the checkout.
function(ksweep_install_linked path)
  get_property(done GLOBAL PROPERTY KSWEEP_INSTALLED_DOCS)
  if(path IN_LIST done OR NOT EXISTS ${PROJECT_SOURCE_DIR}/${path})
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY KSWEEP_INSTALLED_DOCS ${path})
  cmake_path(GET path PARENT_PATH folder)
  if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${path})
    install(DIRECTORY ${path}/ DESTINATION share/doc/ksweep/${path})
    return()
  endif()
  install(FILES ${path} DESTINATION share/doc/ksweep/${folder})
  if(path MATCHES "\\.md$")
    file(READ ${PROJECT_SOURCE_DIR}/${path} text)
    string(REPLACE "](" "<link>" text "${text}")
    string(REGEX MATCHALL "<link>[-+./_A-Za-z0-9]+" links "${text}")
    foreach(link IN LISTS links)
      string(REPLACE "<link>" "" link ${link})
      cmake_path(APPEND folder ${link} OUTPUT_VARIABLE target)
      cmake_path(NORMAL_PATH target)
      ksweep_install_linked(${target})
    endforeach()
  endif()
endfunction()

file(GLOB pages RELATIVE ${PROJECT_SOURCE_DIR} docs/*.md)
foreach(page README.md CHANGELOG.md ${pages})
  ksweep_install_linked(${page})
endforeach()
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

# Under its own name, so that a plugin which was built elsewhere shares it with the worker.
if(SKBUILD AND OpenMP_gomp_LIBRARY)
  file(REAL_PATH ${OpenMP_gomp_LIBRARY} openmp_runtime)
  install(FILES ${openmp_runtime} DESTINATION lib/ksweep RENAME libgomp.so.1)
endif()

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
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libarchive13")  # loaded when needed, so it is not detected
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, g++, make, libfmt-dev, zlib1g-dev")
include(CPack)
