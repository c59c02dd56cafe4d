// Buffered input and output, as a contestant who minds the time would write them.
#include <cstdio>

static char input[1 << 16], output[(1 << 16) + 32];
static size_t input_at, input_len, output_len;

inline int next_byte() {
    if (input_at == input_len) input_at = 0, input_len = fread(input, 1, sizeof input, stdin);
    return input_len ? input[input_at++] : 0;
}

inline long long read_number() {
    int byte = next_byte();
    while (byte && byte < '0') byte = next_byte();
    long long number = 0;
    for (; byte >= '0'; byte = next_byte()) number = 10 * number + (byte - '0');
    return number;
}

// Writes a number and a space, or for the last one a line feed and all that is waiting.
inline void write_number(unsigned long long number, bool last) {
    char digits[20];
    int count = 0;
    do digits[count++] = '0' + number % 10;
    while (number /= 10);
    while (count) output[output_len++] = digits[--count];
    output[output_len++] = last ? '\n' : ' ';
    if (last || output_len >= 1 << 16) fwrite(output, 1, output_len, stdout), output_len = 0;
}
