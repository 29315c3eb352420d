ksweep_add_layer(plan
  SOURCES axes.cpp devices.cpp expectations.cpp experiment_file.cpp identity.cpp kernel_file.cpp
          offers.cpp overrides.cpp params.cpp plan.cpp planner.cpp point.cpp region.cpp
          restriction.cpp rivals.cpp settings.cpp shard.cpp source_text.cpp sweep_space.cpp
          toml_axes.cpp trial_maker.cpp undeclared.cpp
  USES ksweep_core
  LIBRARIES tomlplusplus::tomlplusplus)
# These run for each point of a space.
set_source_files_properties(point.cpp region.cpp restriction.cpp PROPERTIES COMPILE_OPTIONS -O2)
