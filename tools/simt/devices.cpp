#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>

#include "device/description.hpp"
#include "support/failure.hpp"
#include "verbs.hpp"

namespace simt::command {
namespace {

void list_simulated_devices() {
    std::cout << "Simulated devices (--device):\n";
    for (const std::string& id : device::built_in_ids()) {
        const device::Description gpu = device::load(id);
        std::cout << (id == report::Settings().device ? "* " : "  ") << std::left << std::setw(8) << id << gpu.name
                  << ": compute capability " << gpu.compute_major << '.' << gpu.compute_minor << ", " << gpu.sm_count
                  << " SMs, " << (gpu.global_memory_bytes >> 20) << " MiB\n";
    }
}

// The kernel's driver describes each GPU here, which spares us loading a library.
void list_real_devices() {
    constexpr std::string_view kModel = "Model:";
    std::cout << "\nReal GPUs (this version cannot run on them):\n";
    bool any = false;
    std::error_code error;
    for (const auto& gpu : std::filesystem::directory_iterator("/proc/driver/nvidia/gpus", error)) {
        std::ifstream information(gpu.path() / "information");
        for (std::string label, model; information >> label >> std::ws && std::getline(information, model);) {
            if (label != kModel) continue;
            std::cout << "  " << model << '\n';
            any = true;
        }
    }
    if (!any) std::cout << "  none found\n";
}

void list_compilers(const std::string& request) {
    const toolchain::Cache cache(toolchain::Cache::default_folder());
    std::vector<toolchain::Compiler> compilers = toolchain::find_compilers(cache);
    std::string chosen_path;
    std::string verdict;
    try {
        const toolchain::Choice choice = toolchain::choose_compiler(request, cache);
        chosen_path = choice.compiler.path;
        verdict = "Using " + choice.compiler.name() + ": " + choice.reason + '.';
        const auto listed = std::ranges::find(compilers, choice.compiler.name(), &toolchain::Compiler::name);
        (listed == compilers.end() ? compilers.emplace_back() : *listed) = choice.compiler;
    } catch (const Failure& failure) {
        verdict = std::string("None is chosen: ") + failure.what();
    }
    std::cout << "\nDevice compilers (--compiler):\n";
    for (const toolchain::Compiler& compiler : compilers) {
        std::cout << (compiler.path == chosen_path ? "* " : "  ") << std::left << std::setw(14) << compiler.name()
                  << ' ' << compiler.path << (compiler.problem.empty() ? "" : "  passed over: " + compiler.problem)
                  << '\n';
    }
    std::cout << verdict << '\n';
}

}  // namespace

int list_devices(const std::string& compiler) {
    list_simulated_devices();
    list_real_devices();
    list_compilers(compiler);
    return 0;
}

}  // namespace simt::command
