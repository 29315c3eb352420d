ksweep_add_plugin(command
  SOURCES command.cpp graph_files.cpp invocation.cpp pattern.cpp patterns.cpp program_files.cpp
          secrets.cpp
  LIBRARIES ksweep_graph_io ksweep_support)
