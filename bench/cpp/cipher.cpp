// The usual solution: a counting sort gives the links, and one chain follows them.
#include <cstdio>
#include <vector>

int main() {
    int n, m;
    if (scanf("%d %d", &n, &m) != 2) return 1;
    std::vector<int> column(n + 1), start(m + 2), next(n + 1);
    for (int &symbol : column) {
        if (scanf("%d", &symbol) != 1) return 1;
        start[symbol + 1]++;
    }
    for (int symbol = 1; symbol <= m; symbol++) start[symbol] += start[symbol - 1];
    for (int row = 0; row <= n; row++) next[start[column[row]]++] = row;
    for (int i = 1, row = next[0]; i <= n; i++) {
        row = next[row];
        printf("%d%c", column[row], i < n ? ' ' : '\n');
    }
}
