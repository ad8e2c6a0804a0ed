#include "results/results.hpp"

#include <algorithm>

namespace simt {

void Results::add(const ResultType& type, std::any value) {
    const auto sum = std::ranges::find(entries_, &type, &Entry::type);
    if (sum == entries_.end()) {
        entries_.push_back({&type, std::move(value)});
    } else {
        type.merge(sum->value, value);
    }
}

void Results::merge(const Results& later) {
    for (const auto& [type, value] : later.entries_) add(*type, value);
}

void Results::erase(const ResultType& type) {
    std::erase_if(entries_, [&](const Entry& entry) { return entry.type == &type; });
}

void Results::drop_details() {
    for (auto& [type, value] : entries_) type->drop_details(value);
}

void Results::drop_redundant(const Results& sum) {
    for (auto& [type, value] : entries_) {
        if (const std::any* so_far = sum.find(*type)) type->drop_redundant(value, *so_far);
    }
}

const std::any* Results::find(const ResultType& type) const {
    const auto entry = std::ranges::find(entries_, &type, &Entry::type);
    return entry == entries_.end() ? nullptr : &entry->value;
}

}  // namespace simt
