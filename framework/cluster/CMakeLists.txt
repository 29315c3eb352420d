ksweep_add_layer(cluster
  SOURCES arrays.cpp container.cpp environment.cpp job_scripts.cpp jobs.cpp preemption.cpp
          preflight.cpp resources.cpp shard_job.cpp shard_states.cpp shell.cpp site.cpp slurm.cpp
          submission.cpp submitter.cpp
  USES ksweep_campaign
  LIBRARIES Boost::headers tomlplusplus::tomlplusplus)
