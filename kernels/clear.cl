// Sets `count` values of 32 bits to zero, which drivers' own fills do at half the speed. One work-item for four.

kernel void clear(global uint *values, int count) {
    const int first = 4 * get_global_id(0);
    if (first + 4 <= count) ((global uint4 *)values)[get_global_id(0)] = 0;
    else for (int at = first; at < count; at++) values[at] = 0;
}
