"""PostgreSQL. Functions here take a connection and leave the transaction to their caller."""
