#include "ir/user_frames.hpp"

#include <algorithm>

#include "support/library_path.hpp"

namespace simt::ir {

std::vector<SourceLocation> user_frames(const ptx::Module& module, const ptx::Function& function,
                                        const ptx::Instruction& instruction) {
    std::vector<SourceLocation> frames;
    for (std::optional<u32> at = instruction.location; at; at = function.locations[*at].inlined_at) {
        const ptx::Location& location = function.locations[*at];
        const auto file = module.files.find(location.file);
        if (location.line == 0 || file == module.files.end()) continue;
        const auto is_packaged_kernel = [&] {
            return !location.inlined_at && is_python_path(file->second) &&
                   std::ranges::all_of(module.files, [](const auto& each) { return is_library_path(each.second); });
        };
        if (!is_library_path(file->second) || is_packaged_kernel())
            frames.push_back({file->second, static_cast<int>(location.line)});
    }
    return frames;
}

}  // namespace simt::ir
