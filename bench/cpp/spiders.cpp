// The usual solution: act out each round on a deque.
#include <algorithm>
#include <deque>
#include <vector>

#include "io.h"

int main() {
    int n = read_number(), x = read_number();
    std::deque<std::pair<int, int>> queue;
    for (int position = 1; position <= n; position++) queue.push_back({read_number(), position});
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
        write_number(taken[best].second, round == x);
    }
}
