find_package(nlohmann_json REQUIRED)

simt_layer(report
    SOURCES abort_notice.cpp journal.cpp json.cpp kernel_filter.cpp kernel_trace.cpp recorder.cpp run_report.cpp
            settings.cpp terminal.cpp
    USES support
    LIBRARIES nlohmann_json::nlohmann_json)
