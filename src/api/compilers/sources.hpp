// Keeps the sources that NVRTC compiles, so that reports can quote them after the program has gone.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace simt::compilers {

/// The texts that a program gave NVRTC in memory.
class Sources {
public:
    /// A relative name is taken from the working directory, as NVRTC takes it.
    void add(const std::string& name, std::string_view text);
    /// A name that the two give different texts gets none, since quoting the wrong one would mislead.
    void merge(const Sources& other);

    /// Saves each source that `ptx` names in the cache folder, and returns PTX that names the copies. A source that is
    /// in a lasting file under its own name needs no copy.
    std::string saved_for(std::string ptx) const;

private:
    std::map<std::string, std::optional<std::string>> texts_;  ///< By absolute path.
};

// LTO-IR becomes PTX only in nvJitLink, so these carry its sources there.
void remember_sources(std::string_view lto_ir, const Sources& sources);
Sources sources_of(std::string_view lto_ir);

}  // namespace simt::compilers
