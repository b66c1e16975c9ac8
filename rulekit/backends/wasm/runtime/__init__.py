"""What every module has beside the program. Its Python is read by `driver.py`, and never run."""
