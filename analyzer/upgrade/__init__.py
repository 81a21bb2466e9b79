"""Bringing a data folder of release 0.1.0 up to date. Only this package knows that release's records."""
