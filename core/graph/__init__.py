"""Facts, names, time, and views of what a query may see."""
