// Kineto's names, categories and arguments for our events.
#pragma once

#include "model/catalog.hpp"
#include "report/json_writer.hpp"

namespace kernscope::report {

std::string_view chrome_category(const model::Catalog& catalog, const model::Label& label);

void write_chrome_name(JsonRow& json, const model::Catalog& catalog, const model::Event& event);

/// The fields of `args`. `pid` is that of the event's process.
void write_chrome_arguments(JsonRow& json, const model::Catalog& catalog, const model::Event& event,
                            std::int64_t pid);

}  // namespace kernscope::report
