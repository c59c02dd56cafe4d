// The usual solution: act out each round on a deque.
#include <algorithm>
#include <cstdio>
#include <deque>
#include <vector>

int main() {
    int n, x;
    if (scanf("%d %d", &n, &x) != 2) return 1;
    std::deque<std::pair<int, int>> queue;
    for (int position = 1, power; position <= n; position++) {
        if (scanf("%d", &power) != 1) return 1;
        queue.push_back({power, position});
    }
    std::vector<std::pair<int, int>> taken;
    for (int round = 1; round <= x; round++) {
        taken.clear();
        size_t best = 0;
        for (int i = 0; i < x && !queue.empty(); i++) {
            taken.push_back(queue.front());
            queue.pop_front();
            if (taken[i].first > taken[best].first) best = i;
        }
        for (size_t i = 0; i < taken.size(); i++)
            if (i != best) queue.push_back({std::max(taken[i].first - 1, 0), taken[i].second});
        printf("%d%c", taken[best].second, round < x ? ' ' : '\n');
    }
}
