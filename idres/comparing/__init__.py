"""Which columns of two files hold the same thing, how one writes the other, and what differs."""
