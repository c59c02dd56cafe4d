// The usual solution: binary search for a time just before every last turn, then replay.
#include <algorithm>
#include <functional>
#include <queue>
#include <vector>

#include "io.h"

int main() {
    long long n = read_number();
    int k = read_number();
    std::vector<long long> a(k), last(k);
    for (auto &period : a) period = read_number();

    auto begun = [&](long long time) {
        long long total = 0;
        for (int i = 0; i < k && total < n; i++) total += (time + a[i] - 1) / a[i];
        return total;
    };
    long long low = 0, high = n * *std::min_element(a.begin(), a.end());
    while (high - low > 1) {
        long long middle = low + (high - low) / 2;
        (begun(middle) < n ? low : high) = middle;
    }
    long long start = std::max(0LL, low - *std::max_element(a.begin(), a.end()));

    using Free = std::pair<long long, int>;
    std::priority_queue<Free, std::vector<Free>, std::greater<Free>> free;
    for (int i = 0; i < k; i++) free.push({(start + a[i] - 1) / a[i] * a[i], i});
    for (long long compartment = begun(start) + 1; compartment <= n; compartment++) {
        auto [time, i] = free.top();
        free.pop();
        last[i] = compartment;
        free.push({time + a[i], i});
    }
    for (int i = 0; i < k; i++) write_number(last[i], i + 1 == k);
}
