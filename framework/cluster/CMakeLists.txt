ksweep_add_layer(cluster
  SOURCES container.cpp environment.cpp job_scripts.cpp rehearsal.cpp resources.cpp shell.cpp
          site.cpp slurm.cpp submission.cpp
  USES ksweep_plan
  LIBRARIES tomlplusplus::tomlplusplus)
