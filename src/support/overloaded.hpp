#pragma once

namespace simt {

/// Joins lambdas into one visitor for std::visit, which then refuses to compile if an alternative is not handled.
template <class... Cases>
struct Overloaded : Cases... {
    using Cases::operator()...;
};

template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace simt
