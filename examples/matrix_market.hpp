// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Reads a square, real matrix in Matrix Market's coordinate format. Kokkos Kernels' reader refuses
// some sound files, and makes up entries for one that is cut short.

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>

namespace example {

class MatrixMarketReader {
 public:
  /// A row and a column, counted from 0.
  using Place = std::pair<int, int>;

  struct Matrix {
    int rows = 0;
    /// Both triangles, also where the file has only one.
    std::map<Place, double> entries;
  };

  explicit MatrixMarketReader(std::string const& path) : path_(path), file_(path) {
    if (!file_) refuse_file("cannot be opened");
  }

  /// Throws std::invalid_argument, which names the first fault.
  Matrix read() {
    bool const one_triangle = read_banner();
    Matrix matrix;
    int columns = 0;
    std::int64_t count = 0;
    if (!next_line()) refuse_file("ends before its size");
    if (!parse_line(matrix.rows, columns, count))
      refuse_line("is not the numbers of rows, columns and entries");
    if (matrix.rows < 1 || matrix.rows != columns || count < 0)
      refuse_line("does not declare a square matrix");

    for (std::int64_t k = 0; k < count; ++k) {
      if (!next_line()) {
        refuse_file("ends after " + std::to_string(k) + " of its " + std::to_string(count) +
                    " entries");
      }
      read_entry(matrix, one_triangle);
    }
    if (next_line()) refuse_line("comes after the last entry that the size declares");
    return matrix;
  }

  /// Counted from 1, as in the file.
  static std::string name_of(Place place) {
    return "row " + std::to_string(place.first + 1) + ", column " +
           std::to_string(place.second + 1);
  }

 private:
  static constexpr char const* blanks = " \t\r\f";

  /// Returns whether the file holds only one of each two entries that mirror each other.
  bool read_banner() {
    while (read_line() && line_.empty()) {
    }
    std::string banner = line_;
    for (char& c : banner) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    std::string mark, object, format, field, symmetry;
    std::istringstream(banner) >> mark >> object >> format >> field >> symmetry;
    // A byte order mark may come first.
    if (mark.find("%matrixmarket") == std::string::npos)
      refuse_file("does not start with %%MatrixMarket in ASCII or UTF-8");
    if (banner.find('\r') != std::string::npos)
      refuse_file("ends its lines with CR alone; save it with LF or CRLF");
    if (object != "matrix" || format != "coordinate" || (field != "real" && field != "integer"))
      refuse_line("does not declare a real or integer matrix in coordinate format");
    if (symmetry != "general" && symmetry != "symmetric")
      refuse_line("does not declare a general or symmetric matrix");
    return symmetry == "symmetric";
  }

  void read_entry(Matrix& matrix, bool one_triangle) const {
    int row = 0;
    int column = 0;
    double value = 0;
    if (!parse_line(row, column, value))
      refuse_line("is not a row, a column and a finite number such as -1.5e3, between blanks");
    if (std::min(row, column) < 1 || std::max(row, column) > matrix.rows)
      refuse_line("has a row or column outside 1 to " + std::to_string(matrix.rows));
    Place const place(row - 1, column - 1);
    if (!matrix.entries.emplace(place, value).second)
      refuse_line(one_triangle ? "repeats an entry or its mirror image" : "repeats an entry");
    if (one_triangle) matrix.entries.emplace(Place(place.second, place.first), value);
  }

  /// Drops the blanks at the line's end.
  bool read_line() {
    if (!std::getline(file_, line_)) return false;
    ++line_number_;
    line_.erase(line_.find_last_not_of(blanks) + 1);
    return true;
  }

  /// Moves to the next line that is neither blank nor a comment.
  bool next_line() {
    while (read_line()) {
      if (line_.find_first_not_of(blanks) < line_.find('%')) return true;
    }
    return false;
  }

  /// Whether the line holds these numbers, and then at most a comment.
  template <class... Numbers>
  bool parse_line(Numbers&... numbers) const {
    std::string text = line_.substr(0, line_.find('%')) + ' ';
    // Fortran writes 1.5D+03.
    std::ranges::replace_if(text, [](char c) { return c == 'D' || c == 'd'; }, 'e');
    std::istringstream words(text);
    // A blank must follow each, or "2 2.5" would be read as 2, 2 and .5.
    return ((words >> numbers && std::isspace(words.peek()) != 0) && ...) && !(words >> text);
  }

  [[noreturn]] void refuse_file(std::string const& fault) const {
    throw std::invalid_argument(path_ + ' ' + fault);
  }

  [[noreturn]] void refuse_line(std::string const& fault) const {
    std::string const line = line_.substr(0, 80);
    std::string shown = line;
    std::ranges::replace_if(
        shown, [](unsigned char c) { return std::isprint(c) == 0 && c != '\t'; }, '?');
    throw std::invalid_argument(
        path_ + ':' + std::to_string(line_number_) + ": \"" + shown + "\" " + fault +
        (shown == line ? "" : " (? marks a byte that is not printable ASCII)"));
  }

  std::string path_;
  std::ifstream file_;
  std::string line_;
  std::int64_t line_number_ = 0;
};

}  // namespace example
