kreel_add_layer(kreel_analyzer EXCLUDE "^cli/")
set_target_properties(kreel_analyzer PROPERTIES OUTPUT_NAME kreel)
target_link_libraries(kreel_analyzer PUBLIC kreel_format)
kreel_add_registry(kreel_analyzer FOLDER analyses SUFFIX analysis TYPE AnalysisEntry FUNCTION all_analyses
                   HEADER analyzer/framework/analysis.h)
