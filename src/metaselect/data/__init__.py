"""This package reads every source of data into one typed `Dataset`."""
