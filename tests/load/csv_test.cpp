#include <cmath>

#include <catch2/catch.hpp>

#include <wavescale/load/matrix_file.hpp>
#include <wavescale/support/places.hpp>

#include "samples.hpp"

using namespace wavescale;

namespace {

Matrix read_csv(std::string_view text) {
  return read_matrix(test::ScratchDir().write("load.csv", text));
}

Matrix matrix_of(std::size_t ranks, std::initializer_list<double> values) {
  Matrix matrix(ranks, values.size() / ranks);
  std::ranges::copy(values, matrix.values().begin());
  return matrix;
}

}  // namespace

TEST_CASE("CSV as people save it reads as the clean file", "[hard-input]") {
  const char* const text = GENERATE(
      "0.5,2,3\n4,5.25,6\n",
      "\xEF\xBB\xBF"
      "0.5,2,3\r\n4,5.25,6",
      "0.5,2,3\r4,5.25,6\r", "0,5;2;3\n4;5,25;6\n", "0.5\t2\t3\n4\t5.25\t6\n",
      "# saved by NumPy\n5.0e-01  2.0e+00  +3\n 4 5.25 6 \n", "\"0,5\",\"2\",\"3\"\n\"4\",\"5,25\",\"6\"\n",
      "0.5, 2, 3,\n\n,,,\n4, 5.25, 6,\n\n",
      "Load of run 7, in seconds\n\nfirst,second,third\n0.5,2,3\n4,5.25,6\n",
      "sep=;\nLoad;;\n0.5;2;3\n4;5.25;6\n", "2024 run\n0.5,2,3\n4,5.25,6\n",
      ",0,1,2\n0,0.5,2,3\n1,4,5.25,6\n", "Rank,10,20,30\n1,4,5.25,6\n0,0.5,2,3\n",
      "step2,step1,rank,step0,note\n3,2,0,0.5,ok\n6,5.25,1,4,\n",
      "host,0,1,2\nnode1,0.5,2,3\nnode2,4,5.25,6\n", "node1,0.5,2,3\nnode2,4,5.25,6\n",
      "step,rank 0,rank 1\n0,0.5,4\n1,2,5.25\n2,3,6\n", "rank_0,rank_1\n0.5,4\n2,5.25\n3,6\n",
      "rank,step,value\n0,0,0.5\n0,1,2\n0,2,3\n1,0,4\n1,1,5.25\n1,2,6\n",
      "# Time;Step;RANK\n(s);(-);(-)\n6;30;2\n0,5;10;1\n2;20;1\n3;30;1\n4;10;2\n5,25;20;2\n",
      ",rank,step,host,value\n0,0,0,a,0.5\n1,0,1,a,2\n2,0,2,a,3\n3,1,0,b,4\n4,1,1,b,5.25\n5,1,2,b,6\n");
  CAPTURE(text);
  CHECK(read_csv(text) == matrix_of(2, {0.5, 2, 3, 4, 5.25, 6}));
}

TEST_CASE("small plain tables are values") {
  CHECK(read_csv("7") == Matrix(1, 1, 7));
  CHECK(read_csv("rank;load\n0;1.250\n1;2.500\n") == matrix_of(2, {1.25, 2.5}));
  CHECK(read_csv("1,2,3") == matrix_of(1, {1, 2, 3}));
  CHECK(read_csv("load\n1\n2\n3\n") == matrix_of(3, {1, 2, 3}));
  CHECK(read_csv("0,1,2\n3,4,5\n") == matrix_of(2, {0, 1, 2, 3, 4, 5}));
  CHECK(read_csv("1,2,3\n4.5,5.5,6.5\n") == matrix_of(2, {1, 2, 3, 4.5, 5.5, 6.5}));
}

TEST_CASE("a named first row that happens to count is no header") {
  CHECK(read_csv("a,1\nb,7\nc,3\n") == matrix_of(3, {1, 7, 3}));
  CHECK(read_csv("node,0\nnode,7\n") == matrix_of(2, {0, 7}));
  CHECK(read_csv("name,x,y\na,1,2\nb,7,4\n") == matrix_of(2, {1, 2, 7, 4}));
  CHECK(read_csv("rank,0,1\na,1,2\nb,7,4\n") == matrix_of(2, {1, 2, 7, 4}));
  CHECK(read_csv(",0,1\na,1,2\nb,7,4\n") == matrix_of(2, {1, 2, 7, 4}));
  CHECK(read_csv("one,two,three\nhost,0,1\na,1,2\nb,7,4\n") == matrix_of(2, {1, 2, 7, 4}));
}

TEST_CASE("missing cells and ranks are NaN") {
  CHECK(test::same_bits(read_csv(",7,NA\nnan,-inf,#N/A\n3,4,5\n"),
                        matrix_of(3, {NAN, 7, NAN, NAN, -HUGE_VAL, NAN, 3, 4, 5})));
  CHECK(test::same_bits(read_csv("nan,nan\n1,2\n"), matrix_of(2, {NAN, NAN, 1, 2})));
  CHECK(test::same_bits(read_csv(",\n1,2\n,7\n"), matrix_of(2, {1, 2, NAN, 7})));
  CHECK(
      test::same_bits(read_csv("rank,step,value\n0,0,1\n2,1,5\n"), matrix_of(3, {1, NAN, NAN, NAN, NAN, 5})));
}

TEST_CASE("CSV that is wrong or ambiguous gets a message with the cause", "[hard-input]") {
  const auto [text, message] = GENERATE(table<std::string, const char*>({
      {"", "no row of numbers"},
      {"rank,step,value\n", "no row of numbers"},
      {"1,2,3\n\n4,5\n6,7,8\n", "line 3 has 2 of the 3 cells"},
      {"1,2x,3\n4,5,6\n", "line 1, column 2: \"2x\" is not a plain number"},
      {"#DIV/0!,2,3\n4,5,6\n", "line 1, column 1"},
      {"1,1e999\n4,5\n", "line 1, column 2"},
      {"a,1,5\nb,3,4\nTotal,4,9\n", "line 3: \"Total\" is a summary"},
      {"s0,s1,s2,total\n1,2,3,6\n", "the column \"total\" is not numbered like the others"},
      {"1,234;5\n6;7,890\n", "\"1,234\" is ambiguous"},
      {"1,5;5\n6;7.25\n", "use one decimal mark"},
      {"0,1,2\n0.5,0.25,1.5\n", "line 1 may be a header"},
      {"load\n#DIV/0!\n2\n3\n", "line 2: \"#DIV/0!\" is not"},
      {"load\nabout 1.5\n2\n3\n", "line 2: \"about 1.5\" is not"},
      {",5,6\n,7,4\n", "the first column is empty"},
      {"950;2\n1.200;7\n", "\"1.200\" is ambiguous"},
      {"a,1,2\nb,7,4\n", "line 1 may be a header"},
      {",1,2\n5,7,4\n", "line 1 may be a header"},
      {"0,0.5,7.5\n1,0.25,1.5\n", "the first column may number the rows"},
      {"0,0,5\n0,1,6\n1,0,7\n1,1,8\n", "the first two columns may be labels"},
      {"a,b\n1,2,3\n", "names 2 columns, but the rows have 3"},
      {"rank,step,value\n0,0,1\n0,0,2\n", "line 3 repeats the rank and step"},
      {"rank,step,value\n0.5,0,1\n", "0.5 is not the number of a rank"},
      {"rank,step,cpu,wall\n0,0,1,2\n", "its columns are rank, step, cpu, wall"},
      {"rank,step,value\n200000000,0,1\n", "only 1 values for 200000001 ranks"},
      {std::string("1\0,\0002\0", 6), "UTF-16"},
  }));
  CAPTURE(text);
  CHECK_THROWS_WITH(read_csv(text), Catch::Contains("load.csv: ") && Catch::Contains(message));
}

TEST_CASE("a column of placeholders is refused, since skipping it would renumber the ranks") {
  CHECK_THROWS_WITH(read_csv("step,rank0,rank1,rank2\n0,1,-,2\n1,3,-,5\n"),
                    Catch::Contains(R"("rank1" holds no number)"));
  CHECK_THROWS_WITH(read_csv("rank,step0,step1,step2\n0,1,2,****\n1,3,4,****\n"),
                    Catch::Contains(R"("step2" holds no number)"));
}
