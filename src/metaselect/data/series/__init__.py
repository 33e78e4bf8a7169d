"""Reading labelled time series, from long tables and from `.ts` files."""
