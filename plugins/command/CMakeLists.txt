ksweep_add_plugin(command
  SOURCES command.cpp graph_files.cpp invocation.cpp patterns.cpp process.cpp
  LIBRARIES ksweep_graph_io ksweep_plugin_common fmt::fmt)
