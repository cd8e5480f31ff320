// The data of a page's interactive views, as JSON. The scripts *_view.js draw them, each by its key `kind`.
#pragma once

#include "analysis/fold/fold.hpp"
#include "analysis/plots.hpp"
#include "report/screen.hpp"

namespace molrun::report {

inline constexpr const char* screen_view_file = "screen.json";

// `text` is the content of the model's file. The reference, if there is one, is laid over the model.
std::string model_view(const analysis::FoldModel& model, const std::string& text,
                       const analysis::Structure* reference);

// For a file of which nothing else is known. It is coloured by its B-factors.
std::string plain_model_view(const std::string& text);

std::string film_view(const analysis::Film& film);

std::string screen_view(const Screen& screen);

}  // namespace molrun::report
