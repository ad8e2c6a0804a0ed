#pragma once

#include <functional>
#include <ostream>
#include <string>

#include "toolchain/cache.hpp"
#include "toolchain/recipe.hpp"

namespace simt::toolchain {

struct Product {
    std::string content;
    Arguments inputs;  ///< The files that it was made from.
};

/// Builds programs for the simulator, through the cache. Its members throw a Failure, or Interrupted.
class Builder {
public:
    /// The compilers' messages go to `messages`, also when they come from the cache.
    Builder(Compiler compiler, Flags flags, Installation installation, Cache cache, std::ostream& messages);

    /// An object file.
    Product compile(const Source& source) const;

    /// The executable of all the inputs.
    std::string build_program() const;

private:
    Product make(const std::function<Recipe(const Job&)>& write_recipe, const std::string& failure) const;

    Compiler compiler_;
    Flags flags_;
    Installation installation_;
    Cache cache_;
    std::ostream& messages_;
};

}  // namespace simt::toolchain
