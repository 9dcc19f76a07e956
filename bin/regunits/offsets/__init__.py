"""Every technical effect on a count, each from a function of its own. See `count_model`."""
