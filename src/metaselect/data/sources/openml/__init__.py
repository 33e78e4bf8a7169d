"""OpenML: the server, a verified cache of its replies, and the tables that they describe."""
