// Reads the input as an image of unknown size, as a cubin to add PTX to, and as the input of a link.
#include "ptx/image.hpp"

#include <cstdlib>

#include "ptx/cubin.hpp"
#include "ptx/link_inputs.hpp"
#include "target.hpp"

void simt::fuzz::run_target(std::string_view input) {
    const std::string text = ".version 8.0\n.target sm_90\n.extern .entry k();\n";
    if (ptx::is_elf(input) && ptx::is_cubin(input)) {
        if (ptx::elf_size(input) > input.size()) std::abort();
        if (ptx::ptx_in_cubin(ptx::with_ptx(input, text)) != std::vector{text}) std::abort();
    }
    ptx::LinkInputs inputs(90);
    inputs.add(text);
    inputs.add(input);
    ptx::Index(inputs.link([](const std::string& name) { return name != "k"; })).address_taken();
}
