"""Text files, Parquet and workbooks, as people really save them."""
