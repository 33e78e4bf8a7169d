"""The page about one dataset and its model. It draws with templates, as Matplotlib loads slowly."""
