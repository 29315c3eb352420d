ksweep_add_layer(plan
  SOURCES axes.cpp devices.cpp expectations.cpp experiment_file.cpp filter.cpp
          identity.cpp kernel_file.cpp offers.cpp overrides.cpp params.cpp planner.cpp settings.cpp
          shard.cpp source_text.cpp sweep_space.cpp toml_axes.cpp undeclared.cpp
  USES ksweep_core
  LIBRARIES tomlplusplus::tomlplusplus)
