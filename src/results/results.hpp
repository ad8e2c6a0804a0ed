// The container in which the results of analyses travel from a launch to the report, whatever their types.
#pragma once

#include <any>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "simt/values.hpp"

namespace simt {

/// One line of a result's terminal report. The report shows the source text of `location` below it.
struct Remark {
    SourceLocation location;
    std::string text;
};

/// The operations on one type of result. make_result_type() and make_plain_result_type() fill this in.
struct ResultType {
    std::string_view name;
    nlohmann::json (*serialise)(const std::any& result) = nullptr;
    std::any (*deserialise)(const nlohmann::json& json) = nullptr;
    void (*merge)(std::any& sum, const std::any& later) = nullptr;
    void (*drop_details)(std::any& result) = nullptr;
    void (*drop_redundant)(std::any& result, const std::any& sum) = nullptr;

    // These are null for a type whose registry row names a ResultFormat of its own.
    void (*to_json)(const std::any& result, nlohmann::ordered_json& json) = nullptr;
    std::vector<Remark> (*remarks)(const std::any& result) = nullptr;
};

/// The results of one launch, or of several launches of one kernel: at most one value of each type.
class Results {
public:
    struct Entry {
        const ResultType* type = nullptr;
        std::any value;
    };

    /// Merges `value` into the result of its type, if there is one already.
    void add(const ResultType& type, std::any value);
    /// Adds the results of later launches.
    void merge(const Results& later);
    /// Removes the result of that type, if any.
    void erase(const ResultType& type);

    /// Drops what a report shows once for each kernel and not for each launch, such as examples and timelines.
    void drop_details();
    /// Drops large parts that merging into `sum` would discard anyway, to keep them out of the journal.
    void drop_redundant(const Results& sum);

    bool empty() const { return entries_.empty(); }
    const std::vector<Entry>& entries() const { return entries_; }

    // Both return null if there is no such result.
    const std::any* find(const ResultType& type) const;
    template <class T>
    const T* find() const {
        for (const Entry& entry : entries_) {
            if (const T* value = std::any_cast<T>(&entry.value)) return value;
        }
        return nullptr;
    }

private:
    std::vector<Entry> entries_;
};

}  // namespace simt
