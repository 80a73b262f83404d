"""Code that the referee's scripts share."""
