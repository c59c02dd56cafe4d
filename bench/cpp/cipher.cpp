// The usual solution: a counting sort gives the links, and one chain follows them.
#include <vector>

#include "io.h"

int main() {
    int n = read_number(), m = read_number();
    std::vector<int> column(n + 1), start(m + 2), next(n + 1);
    for (int &symbol : column) {
        symbol = read_number();
        start[symbol + 1]++;
    }
    for (int symbol = 1; symbol <= m; symbol++) start[symbol] += start[symbol - 1];
    for (int row = 0; row <= n; row++) next[start[column[row]]++] = row;
    for (int i = 1, row = next[0]; i <= n; i++) {
        row = next[row];
        write_number(column[row], i == n);
    }
}
