ksweep_add_plugin(command
  SOURCES command.cpp graph_files.cpp invocation.cpp patterns.cpp
  LIBRARIES ksweep_graph_io ksweep_support)
