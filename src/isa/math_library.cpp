#include <cmath>

#include "isa/library.hpp"

namespace simt::isa {

const Form* library_function(std::string_view name) {
    static Table* const table = [] {
        auto* t = new Table;  // Never destroyed: static destructors may launch kernels.
        t->unit = Unit::Special;
        add_library_function(*t, "__nv_sin", [](f64 x) { return std::sin(x); });
        return t;
    }();
    for (const Form& form : table->forms()) {
        if (form.syntax == name) return &form;
    }
    return nullptr;
}

}  // namespace simt::isa
