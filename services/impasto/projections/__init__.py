"""The PostgreSQL read models. This is the only package with SQL."""
