"""The orders that docs/order.md specifies, in plain Python."""

from fractions import Fraction
from math import ceil, floor, gcd, lcm

MASK = 2**64 - 1
HALF = Fraction(1, 2)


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


def counts(weights, turns, part=None):
    """`part(first, second, t)` is the first child's part of `t` turns, given each one's sources."""
    weights = whole(weights)

    def weight(sources):
        return sum(weights[i] for i in sources)

    def plain(first, second, t):
        return floor(Fraction(t * weight(first), weight(first + second)) + HALF)

    trees = [([i], None) for i in range(len(weights)) if weights[i]]
    while len(trees) > 1:
        trees.sort(key=lambda tree: weight(tree[0]))
        a, b = sorted(trees[:2], key=lambda tree: min(tree[0]))
        trees = [*trees[2:], (a[0] + b[0], (a, b))]
    result, pending = [0] * len(weights), [(trees[0], turns)]
    while pending:
        (sources, children), t = pending.pop()
        if children:
            first = (part or plain)(children[0][0], children[1][0], t)
            pending += [(children[0], first), (children[1], t - first)]
        else:
            result[sources[0]] = t
    return result


def turn(weights, n, part=None):
    pairs = enumerate(zip(counts(weights, n, part), counts(weights, n + 1, part), strict=True))
    return next((source, before) for source, (before, after) in pairs if after > before)


def draining(weights, start, left):
    """The `part` of a phase that drains from the turn `start`, with so many items `left`."""
    had = counts(weights, start)
    most = [count + more for count, more in zip(had, left, strict=True)]

    def ideal(sources, clock):
        return sum(min(weights[i] * clock, most[i]) for i in sources)

    def part(first, second, t):
        # Between the clocks at which sources end, everything is linear.
        ends = sorted({0, *(Fraction(most[i], weights[i]) for i in first + second)})
        low = max(end for end in ends if ideal(first + second, end) <= t)
        rate = sum(weights[i] for i in first + second if weights[i] * low < most[i])
        clock = low + Fraction(t - ideal(first + second, low), rate or 1)
        rounded = floor(ideal(first, clock) + HALF)
        return min(max(rounded, sum(had[i] for i in first)), t - sum(had[i] for i in second))

    return part


def drain(phases, limits):
    """The source of every turn. `phases` maps each first turn to a weight for every source."""
    left, order = list(limits), []
    while True:
        n = len(order)
        if n in phases:
            weights, part = [w * (more > 0) for w, more in zip(phases[n], left, strict=True)], None
        if not any(weight and more for weight, more in zip(weights, left, strict=True)):
            return order
        if not part and not left[turn(weights, n)[0]]:
            part = draining(weights, n, left)
        order.append(turn(weights, n, part)[0])
        left[order[-1]] -= 1


def ramp(start, stop, first, last, steps):
    first, last, steps = whole(first), whole(last), min(steps, stop - start)
    total = lcm(sum(first), sum(last))
    total = total if 2 * steps * total <= MASK else 2**44
    ends = [[ceil(Fraction(w * total, sum(weights))) for w in weights] for weights in (first, last)]
    for j in range(steps):
        blend = [(2 * (steps - j) - 1) * a + (2 * j + 1) * b for a, b in zip(*ends, strict=True)]
        yield start + j * (stop - start) // steps, reduced(blend)
    yield stop, last


def splitmix(x):
    x = (x + 0x9E3779B97F4A7C15) & MASK
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 & MASK
    x = (x ^ x >> 27) * 0x94D049BB133111EB & MASK
    return x ^ x >> 31


def permute(key, size, item):
    bits = max(3, ((size - 1).bit_length() + 1) // 2)
    while True:
        high, low = divmod(item, 2**bits)
        for r in range(12):
            high, low = low, high ^ splitmix(key ^ r << 32 ^ low) % 2**bits
        item = high << bits | low
        if item < size:
            return item


def shuffled(position, size, seed, source, block=None):
    epoch, place = divmod(position, size)
    key = splitmix(splitmix(splitmix(seed) ^ source) ^ epoch)
    if block is None:
        return permute(key, size, place)
    runs = [range(size)[first : first + block] for first in range(0, size, block)]
    items = [item for j in range(len(runs)) for item in runs[permute(splitmix(key), len(runs), j)]]
    number, place = divmod(place, 8 * block)
    window = items[8 * block * number :][: 8 * block]
    return window[permute(splitmix(splitmix(key) ^ number), len(window), place)]


def held_out(count, documents):
    return [permute(splitmix(0), documents, place) for place in range(count)]


def packed(lengths, length, method="best-fit", long="split"):
    """Each row, as a list of `(document, start, stop)`."""
    rows = []
    if method == "concatenate":
        room = 0
        for document, size in enumerate(lengths):
            start = 0
            while start < size:
                if room == 0:
                    rows.append([])
                    room = length
                taken = min(room, size - start)
                rows[-1].append((document, start, start + taken))
                start, room = start + taken, room - taken
        return rows

    pieces = []
    for document, size in enumerate(lengths):
        kept = size if size <= length else {"split": size, "truncate": length, "drop": 0}[long]
        pieces += [(document, at, min(at + length, kept)) for at in range(0, kept, length)]
    for document, start, stop in sorted(pieces, key=lambda piece: piece[1] - piece[2]):
        rooms = [length - sum(end - first for _, first, end in row) for row in rows]
        fitting = [(room, row) for row, room in enumerate(rooms) if room >= stop - start]
        if fitting:
            rows[min(fitting)[1]].append((document, start, stop))
        else:
            rows.append([(document, start, stop)])
    return rows
