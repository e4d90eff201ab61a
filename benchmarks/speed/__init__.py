"""Every feature, timed through the app, the command line and the Python API."""
