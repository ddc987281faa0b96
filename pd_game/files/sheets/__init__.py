"""A user's table as a sheet of cells, whatever it is about and however it was saved.

`opening` reads CSV, Excel and Parquet. What the table should hold is said by an `Expected`.
"""
