add_library(ksweep_graph_io STATIC
  array.cpp build.cpp cache.cpp content.cpp generate.cpp graph.cpp load.cpp
  mapped_file.cpp names.cpp output.cpp read.cpp save.cpp streams.cpp unpack.cpp
  readers/adjacency_list.cpp readers/cells.cpp readers/choose.cpp readers/column_names.cpp
  readers/column_sample.cpp readers/columns.cpp readers/dimacs.cpp readers/edge_list.cpp
  readers/fields.cpp readers/first_row.cpp readers/layout.cpp readers/matrix_market.cpp
  readers/metis.cpp readers/numbering.cpp readers/preamble.cpp readers/serialized.cpp
  readers/text.cpp)
target_include_directories(ksweep_graph_io PUBLIC include PRIVATE .)
target_link_libraries(ksweep_graph_io PRIVATE
  ksweep::abi ksweep_support Boost::headers OpenMP::OpenMP_CXX ZLIB::ZLIB ${CMAKE_DL_LIBS})
# libarchive is loaded when a file needs it.
target_include_directories(ksweep_graph_io SYSTEM PRIVATE ${LibArchive_INCLUDE_DIRS})
ksweep_compile_in_batches(ksweep_graph_io)
