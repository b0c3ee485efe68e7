include(EmbedText)
find_package(Boost 1.71 CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(conform_reports STATIC ${sources})
conform_compile_whole(conform_reports)
conform_optimise_lightly(conform_reports g)
target_include_directories(conform_reports PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(conform_reports PUBLIC nlohmann_json::nlohmann_json
  PRIVATE Boost::headers fmt::fmt ZLIB::ZLIB)

conform_embed_text(conform_reports page_markup page/report.html)
conform_embed_text(conform_reports page_style
  page/base.css page/overview.css page/lists.css page/matrix.css page/details.css page/layers.css)
# The scripts share one scope, and only main.js runs anything as it loads.
conform_embed_text(conform_reports page_script
  page/dom.js page/format.js page/address.js page/gaps.js page/search.js page/baseline.js page/histogram.js
  page/error_map.js page/plan.js page/details.js page/layers.js page/lists.js page/unchecked.js page/tabs.js
  page/matrix_cell.js page/matrix.js page/verdict.js page/overview.js page/filters.js page/result_dialog.js
  page/browser.js page/theme.js page/main.js)
