"""Running algorithms against a time limit, to grow a blend and to find the best one."""
