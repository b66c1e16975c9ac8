"""Tables, from CSV files, workbooks and the rows of a rule file, as headings and cells."""
