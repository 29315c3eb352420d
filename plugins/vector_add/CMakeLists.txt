ksweep_add_plugin(vector_add SOURCES vector_add.cu)
