"""The background analyzer: the hooks start it, it works through their queue, and it exits when idle."""
