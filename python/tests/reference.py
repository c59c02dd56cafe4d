"""The order of a mix and of a shuffle, as docs/mix.md specifies them, in plain Python."""

from fractions import Fraction
from math import ceil, gcd, lcm

MASK = 2**64 - 1


def whole(weights):
    exact = [Fraction(str(weight)) for weight in weights]
    scale = lcm(*(weight.denominator for weight in exact))
    result = reduced([int(weight * scale) for weight in exact])
    s = 63
    while sum(result) > MASK:
        result = [ceil(2**s * weight / max(exact)) for weight in exact]
        s -= 1
    return reduced(result)


def reduced(weights):
    return [weight // gcd(*weights) for weight in weights]


def counts(weights, turns):
    trees = [(weight, i, None) for i, weight in enumerate(whole(weights)) if weight]
    while len(trees) > 1:
        trees.sort(key=lambda tree: tree[0])
        a, b = sorted(trees[:2], key=lambda tree: tree[1])
        trees = [*trees[2:], (a[0] + b[0], a[1], (a, b))]
    result, pending = [0] * len(weights), [(trees[0], turns)]
    while pending:
        (weight, source, children), t = pending.pop()
        if children:
            first = (2 * t * children[0][0] + weight) // (2 * weight)
            pending += [(children[0], first), (children[1], t - first)]
        else:
            result[source] = t
    return result


def turn(weights, n):
    pairs = enumerate(zip(counts(weights, n), counts(weights, n + 1), strict=True))
    return next((source, before) for source, (before, after) in pairs if after > before)


def splitmix(x):
    x = (x + 0x9E3779B97F4A7C15) & MASK
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 & MASK
    x = (x ^ x >> 27) * 0x94D049BB133111EB & MASK
    return x ^ x >> 31


def shuffled(position, size, seed, source):
    epoch, item = divmod(position, size)
    key = splitmix(splitmix(splitmix(seed) ^ source) ^ epoch)
    bits = max(3, ((size - 1).bit_length() + 1) // 2)
    while True:
        high, low = divmod(item, 2**bits)
        for r in range(12):
            high, low = low, high ^ splitmix(key ^ r << 32 ^ low) % 2**bits
        item = high << bits | low
        if item < size:
            return item
