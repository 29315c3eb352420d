ksweep_add_plugin(spin SOURCES spin.cu OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/plugins/gpu)
