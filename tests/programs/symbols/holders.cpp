// The ways in which C++ programs keep a block. Each expectation is "HOLDER [in WRAPPER] [as TYPE]".
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "report_allocation.h"

#define CASE __attribute__((noinline))

CASE void *operator new(size_t size)
{
    void *block = reported(size);
    keep(block);
    return block;
}

CASE void *operator new[](size_t size)
{
    void *block = reported(size);
    keep(block);
    return block;
}

CASE void operator delete(void *block) noexcept
{
    std::free(block);
}

CASE void operator delete(void *block, size_t) noexcept
{
    std::free(block);
}

template <class T> struct Array {
    T *items;
    explicit Array(size_t count)
    {
        items = new T[count];
        std::memset(items, 1, count * sizeof(T));
    }
};

struct Matrix {
    size_t rows;
    double *cells;
    CASE explicit Matrix(size_t count) : rows(count), cells(new double[count])
    {
    }
};

template <class T> CASE T *Allocate(size_t count)
{
    T *block = static_cast<T *>(reported(count * sizeof(T)));
    keep(block);
    return block;
}

struct Graph {
    long id;
    std::vector<int> edges;
    std::vector<std::vector<int>> neighbours;
    CASE void grow(size_t count)
    {
        EXPECT("Graph.edges as std::vector<int>");
        edges.resize(count);
        EXPECT("Graph.neighbours as std::vector<std::vector<int>>");
        neighbours.resize(count);
#ifdef __OPTIMIZE__ // Otherwise the element is whatever a call of operator[] returned.
        EXPECT("Graph.neighbours[] as std::vector<int>");
        neighbours[count / 2].push_back(1);
#endif
    }
};

std::map<int, int> ages;

CASE void wrappers(size_t count)
{
    EXPECT("cold in Array<float>::Array");
    Array<float> cold(count);
    EXPECT("hot in Array<float>::Array");
    Array<float> hot(count);
    EXPECT("weights.cells in Matrix::Matrix");
    Matrix weights(count);
    EXPECT("forces in Allocate<double>");
    double *forces = Allocate<double>(count);
    keep(cold.items);
    keep(hot.items);
    keep(&weights);
    keep(forces);
    keep(NULL);
}

CASE void containers(size_t count)
{
    EXPECT("sums as std::vector<double>");
    std::vector<double> sums(count);
    keep(sums.data());
    std::map<int, std::string> names;
    EXPECT("names as std::map<int, std::string>");
    names[1];
    keep(&names);
    std::unordered_map<int, int> counts;
    EXPECT("counts as std::unordered_map<int, int>");
    counts[1]++;
    keep(&counts);
    EXPECT("ages as std::map<int, int>");
    ages.emplace(1, 2);
}

int main(int count, char **)
{
    Graph graph;
    wrappers(static_cast<size_t>(count) * 100);
    containers(static_cast<size_t>(count) * 100);
    graph.grow(static_cast<size_t>(count) * 100);
}
