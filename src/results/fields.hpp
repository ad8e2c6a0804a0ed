// Lets generic code (the journal, JSON) visit the fields of a struct.
#pragma once

#include <type_traits>

/// Lists a struct's fields, in the order of their declaration. Put it at the end of the struct. Serialising a struct
/// whose list lacks a field is a compile error.
#define SIMT_FIELDS(...)                                     \
    static constexpr const char* kFieldNames = #__VA_ARGS__; \
    template <class Visit>                                   \
    void visit_fields(Visit visit) {                         \
        visit(__VA_ARGS__);                                  \
    }                                                        \
    template <class Visit>                                   \
    void visit_fields(Visit visit) const {                   \
        visit(__VA_ARGS__);                                  \
    }                                                        \
    static_assert(true)

namespace simt {

/// public_fields.hpp specialises this for the structs of include/simt, which cannot use SIMT_FIELDS.
template <class Struct>
struct Fields {
    static constexpr const char* kNames = Struct::kFieldNames;  ///< The field names, separated by ", ".
    static void visit(auto& value, auto visit) { value.visit_fields(visit); }
};

/// Whether these values initialise the whole aggregate, with no field left over for one more initialiser.
template <class Struct, class... Field>
concept AllFieldsOf = (requires(Field & ... field) { Struct{field...}; }) && !(requires(Field & ... field) {
                          Struct{field..., {}};
                      });

template <class Struct, class Function>
void for_each_field(Struct& value, Function function) {
    using Type = std::remove_const_t<Struct>;
    Fields<Type>::visit(value, [&]<class... Field>(Field&... field) {
        static_assert(AllFieldsOf<Type, Field...>, "SIMT_FIELDS must list every field, in order");
        (function(field), ...);
    });
}

}  // namespace simt
