"""Every source of data, read into one typed `Dataset`."""
