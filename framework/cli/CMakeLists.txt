ksweep_add_layer(cli
  SOURCES
    best.cpp
    campaign_choice.cpp
    command_line.cpp
    common.cpp
    compare.cpp
    delete.cpp
    devices.cpp
    doctor.cpp
    dry_run.cpp
    editing.cpp
    execution.cpp
    export.cpp
    filters.cpp
    hints.cpp history.cpp
    job_advice.cpp
    jobs.cpp
    list.cpp
    merge.cpp
    new.cpp
    profile.cpp
    progress_display.cpp
    query.cpp
    report.cpp
    rerun.cpp
    run.cpp
    show.cpp
    submit.cpp
    tag.cpp terminal.cpp
  USES ksweep_campaign ksweep_cluster ksweep_inspect ksweep_report
  LIBRARIES Boost::program_options)

if(NOT KSWEEP_CUDA_SUMMARY)
  set(KSWEEP_CUDA_SUMMARY "no CUDA")
endif()
list(JOIN CMAKE_CUDA_ARCHITECTURES "," architectures)
set_property(SOURCE common.cpp PROPERTY COMPILE_DEFINITIONS
             "KSWEEP_VERSION=\"${PROJECT_VERSION}\"" "KSWEEP_BUILD=\"${KSWEEP_CUDA_SUMMARY}\""
             "KSWEEP_ARCHITECTURES=\"${architectures}\"")

add_executable(ksweep main.cpp)
target_link_libraries(ksweep PRIVATE ksweep_cli)
add_dependencies(ksweep ksweep-worker)
